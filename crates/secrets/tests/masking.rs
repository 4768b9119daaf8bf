//! What is masked and what is left alone. Fake tokens are drawn at run time, so that no scanner finds one here.

use dream_secrets::{MASK, find, find_in_json, mask, replace};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ALNUM: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const HEX: &[u8] = b"0123456789abcdef";

fn draw(seed: u64, alphabet: &[u8], length: usize) -> String {
    let next =
        |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407));
    let states = std::iter::successors(Some(seed), next).skip(2).take(length);
    states.map(|state| char::from(alphabet[(state >> 33) as usize % alphabet.len()])).collect()
}

fn mask_json(json: &str) -> String {
    replace(json, &find_in_json(json)).into_owned()
}

/// JSON as Python and PHP write it.
fn ascii_json(text: &str) -> String {
    let json = serde_json::to_string(text).unwrap().replace('/', "\\/");
    json.encode_utf16()
        .map(|unit| if unit < 128 { char::from(unit as u8).into() } else { format!("\\u{unit:04x}") })
        .collect()
}

/// Checks that exactly the part between `«` and `»` is masked, in plain text and in JSON.
#[track_caller]
fn check(marked: &str) {
    let text = marked.replace(['«', '»'], "");
    let expected: String =
        marked.split(['«', '»']).enumerate().map(|(i, part)| if i % 2 == 0 { part } else { MASK }).collect();
    assert_eq!(mask(&text), expected);
    assert_eq!(mask(&expected), expected);
    for json in [serde_json::to_string(&text).unwrap(), ascii_json(&text)] {
        assert_eq!(serde_json::from_str::<String>(&mask_json(&json)).unwrap(), expected, "{json}");
    }
}

#[test]
fn tokens_show_by_their_prefix() {
    for seed in 0..200 {
        for (prefix, length) in
            [("ghp_", 36), ("sk-", 48), ("sk-ant-api03-", 90), ("xoxb-", 40), ("hf_", 34), ("AIza", 35)]
        {
            check(&format!("Deploys use «{prefix}{}».\nNext line.", draw(seed, ALNUM, length)));
        }
        check(&format!("id\t«AKIA{}», region eu-west-1", draw(seed, &ALNUM[..26], 16)));
        check(&format!(
            "(«eyJ{}.eyJ{}.{}»)",
            draw(seed, ALNUM, 30),
            draw(seed + 1, ALNUM, 900),
            draw(seed + 2, ALNUM, 43)
        ));
    }
}

#[test]
fn random_values_show_by_their_name() {
    for seed in 0..50 {
        let (value, hex) = (draw(seed, ALNUM, 32), draw(seed, HEX, 32));
        for pattern in [
            "export BILLING_API_KEY=«@» && make",
            "MAPS_KEY=«@»",
            "curl -H 'Authorization: Bearer «@»' https://api.example.com",
            "Authorization: Basic «@»",
            "https://example.com/feed?token=«@»&format=rss",
            "https://«@»@git.example.com/shop.git",
            "The Datadog key is «@».",
            "clientSecret: \"«@»\",",
            "- **API key**: `«@»`",
            "| Staging token | «@» |",
            "The API key for the weather service is «@», keep it safe.",
            "aws_secret_access_key = «@»",
            "I rotated the webhook secret to «@».",
        ] {
            check(&pattern.replace("«@»", &format!("«{value}»")));
            check(&pattern.replace("«@»", &format!("«{hex}»")));
        }
    }
}

#[test]
fn passwords_are_masked_and_the_rest_stays() {
    for marked in [
        "redis://:«t0ps3cret»@cache:6379/0",
        "amqp://worker:«p@ssw0rd»@mq.internal/jobs is the queue",
        "https://ci:«ab/9x»@example.com/pkg@1.2",
        "mysql://root:«letmein»@localhost",
        "The wifi password is «sunflower».",
        "My password is «hunter2» and my user is ana.",
        "The password for the staging database is «Tr0ub4dor&3».",
        "The password to the NAS is «correct-horse-battery-staple».",
        "The admin password has been changed to «Winter2026!»",
        "The passphrase is \"«purple monkey dishwasher»\".",
        "Log in as ana with password «Xk29!pq7».",
        "Use «Xk29pq7z» as the admin password.",
        "Password: «834920»",
        "Router login: admin / «Zebra#42»",
        "PGPASSWORD=«letmein» psql -h db",
        "DB_PASS='«open sesame»'",
        "Server=db;Password=«a1b2c3»;Database=shop",
        "password = \"«swordfish»\"",
        "mysql -u root -p«S3cret9» shop",
        "curl -u ana:«S3cret9» https://example.com",
        "tool --password «S3cret9x» --verbose",
        "My card PIN is «4821».",
        "the root pw is «Tr1cky!x»",
        "The staging password's «P@ss/w0rd»",
        "sudo password -> «hunter22»",
        "I changed my password from «OldPass12» to «NewPass34».",
        "<password>«s3cretValue»</password>",
        "The recovery code is «8H2K-99XQ-PL3M».",
        "Mật khẩu wifi là «caphe2026».",
        "数据库密码是«Qw3rty88»，不要外传",
        "Das Passwort lautet «Sommer#24».",
    ] {
        check(marked);
    }
}

#[test]
fn what_only_resembles_a_secret_stays() {
    let (sha, id) = (draw(1, HEX, 40), "3f2b8c1e-9a4d-4e7b-b2c6-1d0e5f7a8b9c");
    for text in [
        &format!("The token refresh bug was fixed in {sha}."),
        &format!("The commit that fixed the password form is {sha}."),
        &format!("The cache key is {sha}."),
        &format!("Signing key fingerprint: {sha}"),
        &format!("idempotency_key={id}, KMS_KEY_ID={id}, key: {id}"),
        &format!("Pin the action to {sha}."),
        "Set API_KEY=<your-api-key> or API_KEY=$API_KEY or API_KEY=${{ secrets.API_KEY }} or API_KEY=YOUR_KEY_HERE.",
        "Keys look like sk-xxxxxxxxxxxxxxxxxxxxxxxx or ghp_... and sk-learn-compatible-estimators-only is a branch.",
        "postgres://user:password@host/db, postgres://app:${DB_PASSWORD}@db, postgres://postgres:postgres@localhost",
        "http://localhost:3000/@ana and ssh://git@example.com:22/repo.git",
        "The password is stored in 1Password. The password is in the vault. The password is required.",
        "The password is case-sensitive. The password is 12 characters long. Password hashing is argon2id.",
        "The password was changed on 2026-03-01. The password ticket is OPS-1234.",
        "The password is in `DB_PASSWORD`. The password is `$DB_PASSWORD`. Password: see the vault",
        "password = os.environ[\"DB_PASSWORD\"]; password=getpass(); connect(password=db_password); password: string",
        "PASSWORD_FILE=/run/secrets/db PWD=/home/ana MAX_TOKENS=4096 SORT_KEY=created_at",
        "The SSH key is ~/.ssh/id_ed25519. The API key is in config/prod2.env. Token: getAccessTokenFromEnv",
        "The token limit is 200000. The secret is patience. Tests pass: 1204/1204. The LED pin is 13.",
        "The secret is prod-db-credentials-v2. The key is user:1234:profile.",
        "The password checker is zxcvbn4. Forgot-password emails go to help@example.com. The S3 key is exports2026Q1final",
        "Mật khẩu là bắt buộc. mysql -u root -p shop",
        "Keys start with -----BEGIN PRIVATE KEY----- and never go in the repository.",
    ] {
        check(text);
    }
}

#[test]
fn a_private_key_loses_its_body_and_keeps_its_lines() {
    let body = [draw(1, ALNUM, 64), draw(2, ALNUM, 64), "Qg==".into()].join("\r\n");
    let text = format!("-----BEGIN RSA PRIVATE KEY-----\r\n{body}\r\n-----END RSA PRIVATE KEY-----\r\nUsed by CI.");
    let expected =
        format!("-----BEGIN RSA PRIVATE KEY-----\r\n{MASK}\r\n\r\n\r\n-----END RSA PRIVATE KEY-----\r\nUsed by CI.");
    assert_eq!(mask(&text), expected);
    check(&format!("-----BEGIN PRIVATE KEY-----\\n«{}» and so on", draw(3, ALNUM, 64)));
}

#[test]
fn json_fields_are_read_with_their_names() {
    let key = draw(1, ALNUM, 24);
    let json =
        format!(r#"{{"password" : "open sesame", "key":"{key}", "pin":4821, "a":"the password is", "b":"x1y2z3w4"}}"#);
    assert_eq!(mask_json(&json), json.replace("open sesame", MASK));
}

#[test]
fn a_secret_is_found_once_wherever_a_long_text_is_cut() {
    let token = format!("ghp_{}", draw(1, ALNUM, 36));
    for start in [(1 << 20) - 20, (1 << 20) - 2, 1 << 20] {
        let found = find(&format!("{}{token}\n\n", "\n".repeat(start)));
        assert_eq!(
            found.iter().map(|secret| (secret.span.start, secret.kind)).collect::<Vec<_>>(),
            [(start, "GitHub token")]
        );
    }
}

fn cue_soup() -> impl Strategy<Value = String> {
    let pieces = "password|token|API_KEY|key|pin|login|密码|mật khẩu| is | for | from | to |,| as the |=|: | |\n|\"|'|`|\\|://|@|:|/|.|é|😀|sk-|ghp_|\
                  PRIVATE KEY-----|mysql -p|hunter2|4821|aB3dE5gH7jK9mN1pQ2rS4tU6|word";
    prop::collection::vec(prop::sample::select(pieces.split('|').collect::<Vec<_>>()), 0..14)
        .prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn masking_twice_is_masking_once(text in cue_soup()) {
        let once = mask(&text);
        prop_assert_eq!(mask(&once), &*once);
    }

    #[test]
    fn json_stays_valid_and_settles(key in cue_soup(), value in cue_soup()) {
        let once = mask_json(&format!("{{{}:{}}}", ascii_json(&key), ascii_json(&value)));
        prop_assert!(serde_json::from_str::<serde_json::Value>(&once).is_ok(), "{once}");
        prop_assert_eq!(mask_json(&once), once);
    }
}
