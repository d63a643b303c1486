"""Templates become responses here, with the headers that keep a family's text from running."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from homelore import __version__
from homelore.web import wording
from homelore.web.drawing.chart import chart_of
from homelore.web.markdown import as_html

_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; base-uri 'none'; frame-ancestors 'none'; form-action 'self'"
)

TEMPLATES = Environment(
    loader=PackageLoader("homelore.web"),
    autoescape=True,
    undefined=StrictUndefined,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals |= {"version": __version__, "words": wording, "address": wording.address}
TEMPLATES.globals |= {"chart_of": chart_of, "as_html": as_html}
TEMPLATES.globals["ui"] = TEMPLATES.get_template("parts.html").module
TEMPLATES.globals["forms"] = TEMPLATES.get_template("forms.html").module


class _Assets(StaticFiles):
    """Browsers may keep them, since pages ask for them by version."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "max-age=86400"
        return response


STATIC = Mount("/static", _Assets(directory=Path(__file__).with_name("static")))


def render(
    template: str, /, *, status: int = 200, form_leads_to: str = "", **context: object
) -> HTMLResponse:
    """`form_leads_to` is another origin that the page's form may end up at, by a redirect."""
    headers = {
        "Content-Security-Policy": f"{_POLICY} {form_leads_to}".strip(),
        "Cache-Control": "no-store",
        "Referrer-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
    }
    return HTMLResponse(TEMPLATES.get_template(template).render(context), status, headers)


def turned_away(problem: str, status: int) -> HTMLResponse:
    return render("turned_away.html", status=status, problem=problem)
