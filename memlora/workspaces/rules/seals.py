"""Seals and signatures. Each use derives its own key from the project's one key."""

import base64
import hashlib
import hmac
import json
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

KEY_BYTES = 32
_NONCE_BYTES = 12


def derive(key: bytes, purpose: str) -> bytes:
    return hmac.digest(key, purpose.encode(), "sha256")


def stretch(secret: str, salt: bytes) -> bytes:
    """Turn a recovery secret into a key, slowly enough to hamper guessing."""
    return hashlib.scrypt(
        secret.encode(), salt=salt, n=2**15, r=8, p=3, maxmem=2**26, dklen=KEY_BYTES
    )


def seal(key: bytes, content: bytes, bound_to: str) -> str:
    nonce = os.urandom(_NONCE_BYTES)
    sealed = AESGCM(key).encrypt(nonce, content, bound_to.encode())
    return base64.b64encode(nonce + sealed).decode()


def unseal(key: bytes, text: str, bound_to: str) -> bytes | None:
    """Return the content, or None if the key, the text or what it is bound to differs."""
    try:
        raw = base64.b64decode(text, validate=True)
        return AESGCM(key).decrypt(raw[:_NONCE_BYTES], raw[_NONCE_BYTES:], bound_to.encode())
    except (InvalidTag, ValueError):
        return None


def sign(key: bytes, purpose: str, value: object) -> str:
    """Sign a JSON value, whatever its layout and the order of its keys."""
    canonical = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hmac.digest(derive(key, purpose), canonical.encode(), "sha256").hex()


def is_signed(key: bytes, purpose: str, value: object, signature: object) -> bool:
    expected = sign(key, purpose, value)
    return hmac.compare_digest(expected.encode(), str(signature).encode(errors="replace"))
