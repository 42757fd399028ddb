// Mends what Streamlit would do with a visitor's key press, typing or swipe.
window.joinlabChrome ??= {
  // A button that is busy for a moment drops the focus, and its dialog then hears no keys.
  keydown({ key, target }) {
    const dialog = target === document.body && document.querySelector("[data-testid=stDialog] [role=dialog]");
    if (dialog && key === "Escape") dialog.querySelector("[aria-label=Close]").click();
    // A text box hands over its text when it is left, and Escape would close its dialog before that.
    if (key === "Escape" && target.matches("[role=dialog] textarea")) target.blur();
  },
  // A field keeps its text when it is left, but a popover would close before that.
  pointerdown({ target }) {
    const field = document.activeElement;
    const popover = field.matches("input:not([role=combobox])") && field.closest("[data-testid=stPopoverBody]");
    if (popover && !popover.contains(target)) field.blur();
  },
  // A clickable chart is always made to pan, so it would swallow a swipe. A tap is still a click.
  touchstart(event) {
    if (event.target.closest(".js-plotly-plot")) event.stopPropagation();
  },
};
for (const [name, listener] of Object.entries(window.joinlabChrome)) window.addEventListener(name, listener, { capture: true, passive: true });
