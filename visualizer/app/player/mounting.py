"""Makes Streamlit components of the modules in `assets/`, and has the browser fetch them early."""

import gzip
import json
import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from visualizer.app.insides import ComponentRenderer, serve_folder
from visualizer.player.folders import ASSETS, plotly_script

_PLOTLY = "plotly.js.gz"
_served = cache(serve_folder)
_LOADER = """
export default async function (component) {
  const { render } = await import(new URL("ADDRESS", document.baseURI));
  render(component);
}
"""
_PRELOADER = """<script class="preload">
import(new URL("{assets}/library.js", document.baseURI))
  .then((library) => library.preparePlotly("{plotly}"));
for (const name of {modules}) {{
  const link = document.createElement("link");
  document.head.append(Object.assign(link, {{ rel: "modulepreload", href: "{assets}/" + name }}));
}}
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
    return f"{_served('plotly', Path(_packed_plotly().name))}/{_PLOTLY}"


def preload(module: str) -> None:
    """Call first. The module, all its imports and Plotly are then fetched at once."""
    assets, modules = _served("assets", ASSETS), json.dumps(_with_imports(module))
    script = _PRELOADER.format(assets=assets, modules=modules, plotly=plotly_address())
    st.html(script, unsafe_allow_javascript=True)


# A system may clear old temporary files while the server runs.
@st.cache_resource(show_spinner=False, validate=lambda folder: Path(folder.name, _PLOTLY).exists())
def _packed_plotly() -> TemporaryDirectory[str]:
    """Streamlit would compress the script again for every visit, which takes 0.2 s."""
    folder = TemporaryDirectory(prefix="joinlab-")
    Path(folder.name, _PLOTLY).write_bytes(gzip.compress(plotly_script(), 5))
    return folder


@cache
def _with_imports(module: str) -> tuple[str, ...]:
    """A browser would find a module's imports only once it has the module, a level at a time."""
    imports = re.findall(r'from "\./(.+?)"', (ASSETS / module).read_text(encoding="utf-8"))
    deeper = (each for name in imports for each in _with_imports(name))
    return tuple(dict.fromkeys([module, *deeper]))
