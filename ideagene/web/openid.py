"""The code flow of OpenID Connect, which django-allauth speaks.

Only allauth's client is used. Its sign-up, its matching of addresses and its tables are not, so this module learns
who someone is at the provider and stores nothing. It is slow to import, and is imported where it is used.

The flow has a state, a nonce, and PKCE where the provider lists it. The ID token's issuer, audience and expiry are
checked. Its signature is not, because it comes straight from the provider over TLS.
"""

import logging
from typing import Any

from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.core.cache import cache
from django.core.exceptions import ImproperlyConfigured, PermissionDenied
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext

from ideagene.accounts.discovery import discover
from ideagene.accounts.users import new_secret
from ideagene.environment import Provider
from ideagene.errors import Outdated, Refusal
from ideagene.web.http import full_address

logger = logging.getLogger(__name__)
# A failure is remembered too, so that people who wait for a silent provider do not take all the server's threads.
DISCOVERY_SECONDS = 30


class Client(OpenIDConnectProvider):
    def __init__(self, request: HttpRequest, provider: Provider) -> None:
        options = {"scope": ["openid"], "fetch_userinfo": False, "token_auth_method": provider.auth_method}
        credentials = {"client_id": provider.client_id, "secret": provider.client_secret}
        super().__init__(
            request, SocialApp(provider=self.id, provider_id=provider.code, settings=options, **credentials)
        )
        self.provider = provider
        self.adapter = _Adapter(self)

    def get_oauth2_adapter(self, request: HttpRequest) -> "_Adapter":
        return self.adapter

    def begin(self, errand: dict[str, Any], *, asks_again: bool) -> str:
        """Keep the errand in the session, and return the address at which the person signs in."""
        methods = self.adapter.openid_config.get("code_challenge_methods_supported") or ()
        self.app.settings["oauth_pkce_enabled"] = "S256" in methods
        nonce = new_secret()
        # Someone who joins or connects signs in afresh, so that a shared computer does not connect its last user.
        query = {"nonce": nonce} | ({"prompt": "login"} if asks_again else {})
        return self.redirect(self.request, "login", data=errand, auth_params=query, nonce=nonce).url

    def finish(self) -> tuple[str, dict[str, Any]]:
        """Return the provider's lasting name for the person, and their errand. That works once, for ten minutes."""
        query = self.request.GET
        if query.get("error") == self.adapter.login_cancelled_error:
            message = gettext("The sign-in with %(provider)s was cancelled. Nothing has changed.")
            raise Refusal(message % {"provider": self.provider})
        try:
            state = self.unstash_redirect_state(self.request, query.get("state", ""))
        except PermissionDenied:
            message = gettext(
                "That sign-in was finished already, took too long, or began in another browser. Nothing has changed. "
                "Try again if you need to."
            )
            raise Outdated(message) from None
        if not query.get("code"):
            raise self._failure(f"it sent no code, and the error {query.get('error')!r}")
        return self._redeem_code(state), state["data"]

    def _redeem_code(self, state: dict[str, Any]) -> str:
        request, adapter = self.request, self.adapter
        try:
            client = adapter.get_client(request, self.app)
            reply = adapter.get_access_token_data(request, self.app, client, state["pkce_code_verifier"])
            if not (isinstance(reply, dict) and reply.get("id_token")):
                raise self._failure("it sent no ID token")
            account = adapter.complete_login(request, self.app, adapter.parse_token(reply), response=reply).account
        except (OAuth2Error, OSError, ImproperlyConfigured, LookupError, TypeError, ValueError) as fault:
            raise self._failure(f"{type(fault).__name__}: {fault.__cause__ or fault}") from None
        claims = account.extra_data["id_token"]
        if claims.get("nonce") != state["nonce"]:
            raise self._failure("its ID token belongs to another sign-in")
        if not (isinstance(claims["sub"], str) and claims["sub"].isprintable()):
            raise self._failure("its ID token names nobody")
        return claims["sub"]

    def _failure(self, cause: str) -> Refusal:
        logger.warning("A sign-in with %s failed: %.300s", self.provider, cause)
        message = gettext(
            "The sign-in with %(provider)s failed. Nothing has changed. Try again, and if it keeps failing, tell your "
            "project's admin."
        )
        return Refusal(message % {"provider": self.provider})


class _Adapter(OpenIDConnectOAuth2Adapter):
    headers = {"Accept": "application/json"}

    def __init__(self, client: Client) -> None:
        super().__init__(client.request, client.provider.code)
        self.client = client

    def get_provider(self) -> Client:
        return self.client

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return full_address(request, reverse("provider-callback", args=[self.provider_id]))

    @property
    def openid_config(self) -> dict[str, Any]:
        provider = self.client.provider
        if found := cache.get_or_set(f"openid:{provider.issuer}", self._discover, DISCOVERY_SECONDS):
            return found
        message = gettext("%(provider)s cannot be reached just now. Nothing has changed. Try again in a minute.")
        raise Refusal(message % {"provider": provider})

    def _discover(self) -> dict[str, Any]:
        try:
            return discover(self.client.provider)
        except Refusal as refusal:
            logger.warning("Nobody can sign in with %s: %s", self.client.provider, refusal)
            return {}
