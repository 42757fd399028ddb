"""Makes Streamlit components of the modules in `assets/`, and has the browser fetch them early."""

import json
import re
from functools import cache
from pathlib import Path

import streamlit as st
from streamlit.components.v1 import declare_component
from streamlit.components.v2.types import ComponentRenderer

from visualizer.player.folders import ASSETS, plotly_folder

_LOADER = """
export default async function (component) {
  const { render } = await import(new URL("ADDRESS", document.baseURI));
  render(component);
}
"""
_PRELOADER = """<script class="preload">
for (const href of ADDRESSES) {
  const link = document.createElement("link");
  document.head.append(Object.assign(link, { rel: "modulepreload", href }));
}
</script>"""


@cache
def component(module: str, *sheets: str) -> ComponentRenderer:
    """Hands over to `render` in this module of the assets, with these style sheets."""
    # Plotly's layers and hover do not work inside a shadow root.
    return st.components.v2.component(
        f"joinlab_{Path(module).stem}",
        js=_LOADER.replace("ADDRESS", f"{_served('assets', ASSETS)}/{module}"),
        css="\n".join((ASSETS / name).read_text(encoding="utf-8") for name in sheets) or None,
        isolate_styles=False,
    )


def plotly_address() -> str:
    return f"{_served('plotly', plotly_folder())}/plotly.min.js"


def preload(module: str) -> None:
    """Call first. The module, its imports and Plotly then arrive while the run is worked out."""
    addresses = [f"{_served('assets', ASSETS)}/{name}" for name in _with_imports(module)]
    script = _PRELOADER.replace("ADDRESSES", json.dumps([*addresses, plotly_address()]))
    st.html(script, unsafe_allow_javascript=True)


@cache
def _with_imports(module: str) -> tuple[str, ...]:
    """A browser would find a module's imports only once it has the module, a level at a time."""
    imports = re.findall(r'from "\./(.+?)"', (ASSETS / module).read_text(encoding="utf-8"))
    deeper = (each for name in imports for each in _with_imports(name))
    return tuple(dict.fromkeys([module, *deeper]))


@cache
def _served(name: str, folder: Path) -> str:
    """Have Streamlit serve a folder, and return its address relative to any of our pages."""
    # A v2 component can serve files only from its own installed package. An unmounted v1
    # component serves any folder, from a checkout and from a wheel alike.
    return f"component/{declare_component(name, path=folder).name}"
