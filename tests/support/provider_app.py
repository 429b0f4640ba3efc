"""A small, strict OpenID Connect provider. Like many, it gives out groups only at its UserInfo endpoint."""

import asyncio
import base64
import hashlib
import secrets
import sys
import time
from urllib.parse import unquote_plus, urlencode

import uvicorn
from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from joserfc import jwt
from joserfc.jwk import ECKey

PORT = int(sys.argv[1])
ISSUER = f"http://127.0.0.1:{PORT}"
KEY, STRANGE_KEY = (ECKey.generate_key("P-256", {"kid": "only"}) for _ in range(2))

app = FastAPI()
people, grants, access, fault = {}, {}, {}, {}


@app.put("/users/{subject}")
def describe(subject: str, claims: dict):
    people[subject] = claims | {"sub": subject}


@app.put("/fault")
def set_fault(given: dict):
    fault.update(given)


@app.middleware("http")
async def go_wrong(request, carry_on):
    how = fault.get("how") if request.url.path == fault.get("path") else None
    if how == "hang":
        await asyncio.sleep(600)
    return Response("Out of order", 500) if how == "fail" else await carry_on(request)


@app.get("/.well-known/openid-configuration")
def configuration():
    return {
        "issuer": ISSUER,
        "authorization_endpoint": f"{ISSUER}/authorize",
        "token_endpoint": f"{ISSUER}/token",
        "userinfo_endpoint": f"{ISSUER}/userinfo",
        "jwks_uri": f"{ISSUER}/jwks",
        "id_token_signing_alg_values_supported": ["ES256"],
    }


@app.get("/jwks")
def keys():
    return {"keys": [KEY.as_dict(private=False)]}


@app.get("/authorize", response_class=HTMLResponse)
def ask():
    return """<link rel="icon" href="data:,"><form method="post"><input name="sub" aria-label="Subject">
        <button>Authorize</button><button name="deny" value="1">Deny</button></form>"""


@app.post("/authorize")
async def authorize(request: Request):
    asked, form, code = request.query_params, await request.form(), secrets.token_hex()
    grants[code] = {**asked, "sub": form["sub"]}
    reply = {"error": "access_denied"} if "deny" in form else {"code": code}
    return RedirectResponse(f"{asked['redirect_uri']}?{urlencode(reply | {'state': asked['state']})}", 303)


@app.post("/token")
async def token(request: Request):
    form = await request.form()
    grant = grants.pop(form["code"])
    client = unquote_plus(base64.b64decode(request.headers["Authorization"].removeprefix("Basic ")).decode())
    challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode().rstrip("=")
    wanted = ("outsift:made-up secret", grant["code_challenge"], grant["redirect_uri"])
    if (client, challenge, form["redirect_uri"]) != wanted:
        raise HTTPException(400)

    claims = {name: value for name, value in people[grant["sub"]].items() if name != "groups"}
    claims |= {"iss": ISSUER, "aud": "outsift", "nonce": grant["nonce"], "iat": int(time.time())}
    how = fault.get("how")
    claims |= {"exp": claims["iat"] + 300} | (how if isinstance(how, dict) else {})
    id_token = jwt.encode({"alg": "ES256", "kid": "only"}, claims, STRANGE_KEY if how == "forge" else KEY)
    access[secret := secrets.token_hex()] = grant["sub"]
    return {"token_type": "Bearer", "access_token": secret, "id_token": id_token}


@app.get("/userinfo")
def userinfo(request: Request):
    return people[access[request.headers["Authorization"].removeprefix("Bearer ")]]


uvicorn.run(app, host="127.0.0.1", port=PORT, log_level="error")
