//! Keeps `docs/cli.md` what `--help` says. `UPDATE_DOCS=1 cargo test --test it reference` rewrites it.

use crate::support::project;

#[test]
fn the_reference_is_current() {
    let mut root = dream_cli::definition().term_width(100).disable_help_subcommand(true);
    root.build();
    let mut page = "# Commands\n\n<!-- Generated: UPDATE_DOCS=1 cargo test --test it reference -->\n".to_owned();
    let mut open = vec![root];
    while let Some(command) = open.pop() {
        let title = command.get_bin_name().unwrap_or(command.get_name());
        let about = command.get_long_about().or(command.get_about()).map(ToString::to_string).unwrap_or_default();
        let about = about.replacen("\n\n", ".\n\n", 1);
        let help = command
            .clone()
            .help_template("{usage-heading} {usage}\n\n{all-args}{after-help}")
            .render_help()
            .to_string();
        let help: Vec<_> = help.trim_end().lines().map(str::trim_end).collect();
        page += &format!("\n## {title}\n\n{}.\n\n```text\n{}\n```\n", about.trim_end_matches('.'), help.join("\n"));
        open.extend(
            command.get_subcommands().filter(|it| !it.is_hide_set()).cloned().collect::<Vec<_>>().into_iter().rev(),
        );
    }

    let path = project().join("docs/cli.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    let saved = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(saved == page, "docs/cli.md is stale; run: UPDATE_DOCS=1 cargo test --test it reference");
}
