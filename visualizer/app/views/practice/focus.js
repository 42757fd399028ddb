// Moves the focus once Streamlit has drawn the new question or verdict.
// The second argument only makes each call a new script, which is what gets it run.
(target) => setTimeout(() => {
  const box = document.querySelector(".st-key-practice input");
  const node = (target === ".practice-question" && box) || document.querySelector(target);
  const description = document.querySelector(".practice-question");
  if (node === box && box) box.ariaDescribedByElements = [description];
  node?.focus();
}, 150)
