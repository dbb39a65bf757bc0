//! Pins the messages that a mistake gets at build time. `TRYBUILD=overwrite` rewrites them.

#[test]
fn mistakes_fail_to_build_with_the_remedy() {
    let cases = trybuild::TestCases::new();
    // With a passing case trybuild builds rather than checks, which the rule sets' errors need.
    cases.pass("cases/accepted.rs");
    cases.pass("cases/renamed.rs");
    cases.compile_fail("cases/refused/*.rs");
}
