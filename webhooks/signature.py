"""The `X-Hub-Signature-256` header."""

import hmac


def sign(secret: str, body: bytes) -> str:
    return "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()


def is_signed(secret: str, body: bytes, signature: str) -> bool:
    # As bytes, because `compare_digest` raises on text that is not ASCII.
    return hmac.compare_digest(sign(secret, body).encode(), signature.encode())
