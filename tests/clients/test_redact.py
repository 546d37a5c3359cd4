import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import redaction
from memlora.text.redact import redact


def generated(length, seed=0, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(seed).choices(alphabet, k=length))


HEX = generated(32, alphabet="0123456789abcdef")
PREFIXES = ["sk-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "glpat-", "xoxb-", "hf_"]
SECRETS = [
    *(("Use {} in staging.", prefix + generated(24)) for prefix in [*PREFIXES, "AIza", "npm_"]),
    ("Use {} in staging.", "AKIA" + "IOSFODNN7EXAMPLE"),
    ("Use {} in staging.", "ghp_" + "a" * 36),
    ("Use {} in staging.", "sk-" + "abcdefghijklmnopqrstuvwxyz"),
    ("Use {} in staging.", "xoxb-" + "123456789012-123456789012"),
    ("Use {} in staging.", ".".join(["eyJ" + generated(20), generated(30), generated(20)])),
    ("Use {} in staging.", generated(40)),
    ("用{}登录", "sk-" + generated(24)),
    ("Here:\n{}\nKeep it.", "-----BEGIN RSA PRIVATE" + " KEY-----\nMIIE\n-----END RSA KEY-----"),
    ("Here: {}", "-----BEGIN PRIVATE" + " KEY-----\nMIIE"),
    ("postgres://app:{}@db:5432/orders", "s3cr@t"),
    ("redis://:{}@cache", "letmein"),
    ("https://example.com/v1?api_key={}", HEX),
    ("Authorization: Bearer {}", HEX),
    ("https://example.com/?sort_key=name&password={}", "letmein"),
    ("Authorization: Basic {}", "dXNlcjpwYXNz"),
    ("X-Api-Key: {}", HEX),
    ("Cookie: session={}", HEX),
    ("curl -u admin:{} example.com", "letmein"),
    ("mysql -u root -p{} shop", "letmein"),
    ("run --password {} now", "hunter2"),
    ("DB_PASSWORD={} in the shell", "letmein"),
    ("DB_PASSWORD={}", "HUNTER_TWO_22"),
    ("export API_TOKEN={}", "abcdefghij"),
    ("SECRET_KEY = '{}'", "not so random"),
    ("AWS_SECRET_ACCESS_KEY={}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"),
    ('{{"password": "{}", "user": "app"}}', "two words"),
    ("password: {}", "swordfish"),
    ("**Password:** {}", "hunter2"),
    ("Password for admin: {}", "Pässwörd1"),
    ("password - {}", "Hunter2!x"),
    ("<password>{}</password>", "letmein"),
    ('Use the password "{}" for staging.', "opensesame"),
    ("The credentials are admin / {}", "Hunter2!"),
    ("Log in with admin:{} on staging.", "Hunter2!"),
    ("Change the password from {0} to {0} today.", "hunter2"),
    ("client_secret: {}", "abcdefghijklmnopqrstuv"),
    ("The secret is {}.", "my-super-secret-value-123"),
    ("postgres://app:{}@db/orders", "pa/ss1"),
    ("密码改成了{}", "abc12345"),
    ("The password is {}.", "swordfish"),
    ("The password is {}, never commit it.", "Tr0ub4dor&3"),
    ("The password is {} for now.", "correct-horse-battery"),
    ("The password for the staging database is {} and must stay.", "hunter2"),
    ("Set the admin password to `{}`.", "letmein"),
    ("Log in as admin with password {} first.", "p@ss.w0rd!"),
    ("The API key is {}.", HEX),
    ("Our token is {}.", "a8Kq3vXz91"),
    ("数据库密码是{}，不要提交。", "hunter2"),
    ("密码：{}", "letmein"),
    ("token是{}。", HEX),
    ("パスワードは「{}」です。", "hunter2"),
    ("The password is {0}. Type {0} twice.", "hunter2"),
    ("DB_PASSWORD_PROD={}", "letmein"),
    ("MAIL_PASSWORD_EU={}", "Walrus42x"),
    ("The admin password is “{}”.", "open sesame"),
    ("Use {} as the password for staging.", "Winter2031!"),
    ("Here is the API key:\n\n{}", HEX),
    ("The password is:\n```\n{}\n```", "letmein"),
    ("- name: DB_PASSWORD\n  value: {}", "letmein"),
    ('{{\\"password\\":\\"{}\\"}}', "letmein"),
    ("ENV['DB_PASSWORD'] = '{}'", "letmein"),
    ('const password: string = "{}"', "letmein"),
    ("DB_PASSWORD={}", "(k3Vb8Qz1"),
    ("postgres://app:{}@db/orders", "wh?t4ever"),
    ("DSN=app:{}@tcp(db:3306)/app", "letmein"),
    ("docker login -u ci -p {} registry", "letmein"),
    ("| user | password |\n|---|---|\n| ops | {} |", "Walrus42x"),
    ("Before {} after.", "<private>my salary</private>"),
    ("Before {} after.", "<PRIVATE>a<private>b</private>\nc</Private>"),
    ("Before {}", "<private>never closed"),
]
ORDINARY = [
    "The token expires after 15 minutes.",
    "Never log passwords.",
    "The password is hashed with argon2id, and the password is required.",
    "The password must be 12 characters or more.",
    "The password is 12-character minimum.",
    "Hash the password with bcrypt; the password is SHA-256 hashed first.",
    "Read the password from DB_PASSWORD, and log in with OAuth2/OIDC.",
    "All checks pass: `lint`. Send the token to PostgreSQL.",
    "Password: must contain a digit.",
    "The password is in 1Password, and the password reset link lasts an hour.",
    "Revert 3f8af0d7b8d2c4e5a6b7c8d9e0f1a2b3c4d5e6f7 and 550e8400-e29b-41d4-a716-446655440000.",
    "The primary key is tenant_id, and the cache key is user:42:profile.",
    "The partition key is customerId2024.",
    "max_tokens=4096, token: 15m, key=value, sort_key = created_at",
    "Use password=$DB_PASSWORD or password = os.environ['PW'], never a literal.",
    "The API key is in STRIPE_API_KEY; the token is HS256.",
    "postgres://app:${PASSWORD}@db:5432/orders and http://localhost:8080/a@b",
    "Send a Bearer token in the Authorization: Bearer header.",
    "Use sk-learn-compatible-estimators and npm_config_registry.",
    "See src/components/UserProfileV2/AccountSettingsPanel3.tsx and getOAuth2TokenForHTTPClientV2.",
    "The primary key is invoice_no2031fedcba, and the cache key is a8Kq3vXz91a8Kq3vXz91.",
    "TestHTTP2Server_TLS13_ECDSAP256_RetryOn503_NoGOAWAY fails.",
    "So does TestE2EGRPCv2TLSConnIDRetryOnEOF2.",
    "PASSWORD_MIN_LENGTH=12, TOKEN_TTL=3600, PASSWORD_HASHER=argon2id and SECRET_NAME=prod-db-01",
    "The password bug is PROJ-1234, fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8.",
    "The password form is in LoginFormV2, see auth/login2024.py; it uses PBKDF2WithHmacSHA256.",
    "docker run -u 1000 -p 8080:80 app, then mkdir -p build and pin to 2024.",
    "Fields:\n- password\n- username\n\n| password | required |",
    "Pull node:20@sha256:abc and mail ops@example.org:25.",
    "密码必须用bcrypt哈希，令牌是JWT，密码为8位以上。",
    "パスワードはbcryptでハッシュ化する。",
]


@pytest.mark.parametrize(("sentence", "secret"), SECRETS)
def test_a_secret_goes_and_its_sentence_stays(sentence, secret):
    assert redact(sentence.format(secret)) == sentence.format("[REDACTED]")


@pytest.mark.parametrize("text", ORDINARY)
def test_talk_about_secrets_is_left_alone(text):
    assert redact(text) == text


@given(
    st.sampled_from(PREFIXES), st.integers(), st.sampled_from(ORDINARY), st.sampled_from(' \n"(')
)
def test_no_vendor_key_survives(prefix, seed, prose, gap):
    body = generated(36, seed)

    assert body[:12] not in redact(f"{prose}{gap}{prefix}{body}{gap}{prose}")


PIECES = [*"=: \n'\"@.,", "password", "token", " is ", "hunter2", HEX, "://", "密码是", "<private>"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*PIECES, "</private>", "Bearer ", "sk-"]), max_size=10))
def test_redacting_again_changes_nothing(pieces):
    once = redact("".join(pieces))

    assert redact(once) == once


@pytest.mark.parametrize("batch", ["first", "second", "third"])
def test_few_secrets_of_any_form_survive(batch):
    forms = redaction.forms(batch)

    left = [form for form in forms if redaction.survives(form, random.Random(form))]

    assert len(left) <= 0.05 * len(forms), left
