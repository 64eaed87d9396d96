//! Kills the command, or fills the disk, at every call with which it changes a file.

use std::os::unix::process::ExitStatusExt;

use crate::sdk::{BACKUP, Fixture, GUARD, LIBRARIES, Snapshot};
use crate::{assert_has, compile, text, write};

/// Every file must be whole, in one of its `states`, and no flag may name a jar that is not there.
fn assert_works(now: &Snapshot, states: &[&Snapshot], moment: &str) {
    let contents = |state: &Snapshot, name| state.get(name).map(|it| (it.0.clone(), it.1));
    let names = states.iter().flat_map(|state| state.keys()).filter(|it| !it.starts_with(BACKUP));
    for name in names {
        let whole = states.iter().any(|state| contents(state, name) == contents(now, name));
        assert!(whole, "{moment}: {name} is {:?}", now.get(name));
        let flagged = now.get(name).is_some_and(|it| it.0.contains("-javaagent"));
        assert!(!flagged || now.contains_key(GUARD), "{moment}: {name} names no jar");
    }
}

/// Hits `verb` at each call in turn until it gets through, and gives the number of calls hit.
/// `prepare` leads from a fresh SDK to where it starts.
fn at_every_step(verb: &str, mishap: &[&str], prepare: fn(&Fixture)) -> usize {
    let fixture = Fixture::new();
    let preload = compile(
        &fixture.root.path().join("mishap.so"),
        include_str!("fixtures/mishap.c"),
        &["-ldl"],
    );
    prepare(&fixture);
    fixture.run(verb);
    let goal = fixture.snapshot();

    // After each mishap the user either gives up at once, or first tries again.
    for (step, try_again) in (1..).flat_map(|step| [(step, false), (step, true)]) {
        fixture.reset_sdk();
        let original = fixture.snapshot();
        prepare(&fixture);
        let start = fixture.snapshot();
        let mut command = fixture.command(verb);
        command.env("LD_PRELOAD", &preload).envs(mishap.iter().map(|it| (it, step.to_string())));
        let output = command.output().unwrap();
        if output.status.success() {
            return step - 1;
        }
        let moment = format!("{verb} with {mishap:?} {step}");
        assert_works(&fixture.snapshot(), &[&start, &goal], &moment);
        if output.status.signal().is_none() {
            assert_has(&text(&output), "No space left on device");
            if text(&output).contains("left as it was") {
                assert_eq!(fixture.snapshot(), original, "{moment}");
            }
        }
        if try_again {
            fixture.run(verb);
            assert_works(&fixture.snapshot(), &[&goal], &moment);
        }
        fixture.run("uninstall");
        assert_eq!(fixture.snapshot(), original, "{moment}");
    }
    unreachable!()
}

fn fresh(_: &Fixture) {}

fn installed(fixture: &Fixture) {
    fixture.run("install");
}

fn outdated(fixture: &Fixture) {
    write(&fixture.ours(LIBRARIES[0]), "our old release");
    fixture.run("install");
    write(&fixture.ours(LIBRARIES[0]), "our new release");
}

const KILL: &[&str] = &["KILL_AT"];
const FULL: &[&str] = &["FULL_AT"];
/// As on a file system that copies on write.
const FULL_EVEN_FOR_RENAMES: &[&str] = &["FULL_AT", "RENAME_NEEDS_ROOM"];

#[test]
fn install_survives_a_kill() {
    assert!(at_every_step("install", KILL, fresh) > 100);
}

#[test]
fn install_survives_a_kill_where_there_are_no_hard_links() {
    assert!(at_every_step("install", &["KILL_AT", "NO_LINKS"], fresh) > 100);
}

#[test]
fn install_survives_a_full_disk() {
    assert!(at_every_step("install", FULL, fresh) > 100);
}

#[test]
fn install_survives_a_disk_too_full_to_undo_it() {
    assert!(at_every_step("install", FULL_EVEN_FOR_RENAMES, fresh) > 100);
}

#[test]
fn an_upgrade_survives_both() {
    assert!(at_every_step("install", KILL, outdated) > 10);
    assert!(at_every_step("install", FULL, outdated) > 10);
}

#[test]
fn uninstall_survives_both_and_needs_no_room() {
    assert!(at_every_step("uninstall", KILL, installed) > 10);
    assert!(at_every_step("uninstall", FULL_EVEN_FOR_RENAMES, installed) > 5);
    assert_eq!(at_every_step("uninstall", FULL, installed), 0);
}
