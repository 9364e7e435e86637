import httpx

PASSWORD = "seven quiet lanterns"


class Visitor(httpx.Client):
    """Sends forms to a real server as a browser does: with cookies, its origin and the CSRF token."""

    def __init__(self, origin, **options):
        super().__init__(base_url=origin, follow_redirects=True, trust_env=False, timeout=60, **options)
        self.origin = origin

    def submit(self, url, files=None, htmx=False, **fields):
        token = next(cookie.value for cookie in self.cookies.jar if cookie.name.endswith("csrf"))
        headers = {"Origin": self.origin, "X-CSRFToken": token} | ({"HX-Request": "true"} if htmx else {})
        return self.post(url, data=fields, files=files, headers=headers)

    def choose_password(self, link, **fields):
        self.get(link)
        return self.submit(link, password=PASSWORD, again=PASSWORD, **fields)
