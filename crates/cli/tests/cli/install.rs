//! `install` and `uninstall`, when nothing interrupts them.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::sdk::{BACKUP, GUARD, LAUNCHER, LIBRARIES, Setting};
use crate::{assert_has, text, write};

fn launcher_flags(setting: &Setting, launcher: &str, arguments: &[&str]) -> String {
    let mut python = Command::new("python3");
    text(&python.current_dir(&setting.sdk).arg(launcher).args(arguments).output().unwrap())
}

#[test]
fn both_are_repeatable_and_the_sdk_comes_back_exactly() {
    let setting = Setting::new();
    let before = setting.snapshot();
    let said = setting.run("install");
    for name in LIBRARIES {
        assert_eq!(setting.read(name), format!("our {name}"));
        assert_has(&said, &format!("replaced    {name}"));
    }
    assert_has(&said, "upstream's  lib/libtornado-cuda.so");

    let installed = setting.snapshot();
    assert_has(&setting.run("install"), "up to date  bin/tornado.py");
    assert_eq!(setting.snapshot(), installed);

    write(&setting.ours(LIBRARIES[0]), "our next release");
    setting.run("install");
    assert_eq!(setting.read(LIBRARIES[0]), "our next release");

    assert_has(&setting.run("uninstall"), "restored    lib/libtornado-ptx.so");
    assert_eq!(setting.snapshot(), before);
    assert_has(&setting.run("uninstall"), "nothing of tornado-native is installed");
    assert_eq!(setting.snapshot(), before);
}

#[test]
fn the_launcher_starts_the_guard_wherever_the_sdk_is() {
    // Up to 1.1 the Python program is bin/tornado itself.
    for launcher in ["bin/tornado.py", "bin/tornado"] {
        let setting = Setting::new();
        fs::remove_file(setting.sdk.join("bin/tornado.py")).unwrap();
        setting.write(launcher, LAUNCHER);
        setting.run("install");
        let flags = format!("-javaagent:./{GUARD} -Djava.library.path=./lib \n");
        assert_eq!(launcher_flags(&setting, launcher, &["."]), flags);
        for unguarded in [&[".", "truffle"][..], &["/another/sdk"]] {
            assert!(launcher_flags(&setting, launcher, unguarded).starts_with("-Djava.library"));
        }
        assert!(!setting.read("etc/exportLists/common-exports").contains("agent"));
    }
}

#[test]
fn java_reads_the_guards_path_from_the_argument_files() {
    let setting = Setting::new();
    setting.write("bin/tornado.exe", "a launcher that cannot be changed");
    setting.run("install");
    assert_eq!(setting.read("bin/tornado.py"), LAUNCHER);
    for name in ["tornado-argfile", "etc/exportLists/common-exports"] {
        let mut java = Command::new("java");
        java.current_dir(&setting.sdk).arg(format!("@{name}")).env("_JAVA_LAUNCHER_DEBUG", "1");
        let options = text(&java.arg("-version").output().unwrap());
        assert_has(&options, &format!("= '-javaagent:{}'", setting.sdk.join(GUARD).display()));
    }
}

#[test]
fn a_path_that_java_cannot_take_gets_the_libraries_without_the_flag() {
    let mut setting = Setting::new();
    setting.sdk = setting.root.path().join("version=5");
    setting.reset_sdk();
    assert_has(&setting.run("install"), "The backend guard is not switched on");
    assert_eq!(setting.read("bin/tornado.py"), LAUNCHER);
    assert_has(&setting.read(LIBRARIES[0]), "our");
}

#[test]
fn only_the_libraries_of_its_backends_go_in_and_one_that_it_lacked_goes_out_again() {
    let setting = Setting::new();
    setting.write("etc/tornado.backend", "tornado.backends=ptx-backend\n");
    LIBRARIES.iter().for_each(|name| fs::remove_file(setting.sdk.join(name)).unwrap());
    let before = setting.snapshot();
    assert_has(&setting.run("install"), "added       lib/libtornado-ptx.so");
    assert!(!setting.sdk.join(LIBRARIES[0]).exists());
    setting.run("uninstall");
    assert_eq!(setting.snapshot(), before);
}

#[test]
fn a_library_that_this_platform_lacks_stays_upstreams() {
    let setting = Setting::new();
    fs::remove_file(setting.ours(LIBRARIES[1])).unwrap();
    assert_has(&setting.run("install"), "upstream's  lib/libtornado-ptx.so");
}

#[test]
fn a_linked_library_is_restored_as_a_link_and_its_target_is_never_written() {
    let setting = Setting::new();
    fs::rename(setting.sdk.join(LIBRARIES[0]), setting.sdk.join("lib/real")).unwrap();
    symlink("real", setting.sdk.join(LIBRARIES[0])).unwrap();
    let before = setting.snapshot();
    setting.run("install");
    assert_has(&setting.read("lib/real"), "upstream's");
    setting.run("uninstall");
    assert_eq!(setting.snapshot(), before);
}

#[test]
fn what_others_changed_meanwhile_is_kept() {
    for install_again in [false, true] {
        let setting = Setting::new();
        fs::remove_file(setting.sdk.join("tornado-argfile")).unwrap();
        setting.run("install");
        setting.write(LIBRARIES[0], "upstream's, rebuilt");
        setting.write("bin/tornado.py", &(setting.read("bin/tornado.py") + "\n# mine"));
        // As the launcher does.
        setting.write("tornado-argfile", &setting.read("tornado-argfile.template"));
        if install_again {
            setting.run("install");
        }
        setting.run("uninstall");
        assert_eq!(setting.read(LIBRARIES[0]), "upstream's, rebuilt");
        assert_eq!(setting.read("bin/tornado.py"), format!("{LAUNCHER}\n# mine"));
        assert_eq!(setting.read("tornado-argfile"), setting.read("tornado-argfile.template"));
        assert!(!setting.sdk.join(BACKUP).exists());
    }
}

#[test]
fn versions() {
    let setting = Setting::new();
    for version in ["1.0.4", "1.0.10", "1.1.2-dev", "2.2.0", "3.0.0-jdk25", "5.2.1"] {
        setting.write("etc/tornado.release", &format!("version={version}\r\n"));
        assert_has(&setting.run("install"), &format!("TornadoVM {version} in"));
        setting.run("uninstall");
    }
    for version in ["0.15.2", "1.0", "1.0.3", "5.3.0", "6.0.0-jdk25", "${project.version}", ""] {
        setting.write("etc/tornado.release", &format!("version={version}\n"));
        assert_has(&setting.refusal("install"), "serves 1.0.4 to 5.2");
    }
}

#[test]
fn refusals_change_nothing() {
    let setting = Setting::new();
    let holder = File::open(setting.sdk.join("etc/tornado.release")).unwrap();
    fs4::fs_std::FileExt::lock_exclusive(&holder).unwrap();
    assert_has(&setting.refusal("install"), "another tornado-native is changing");
    fs4::fs_std::FileExt::unlock(&holder).unwrap();

    fs::remove_file(setting.ours(GUARD)).unwrap();
    assert_has(&setting.refusal("install"), GUARD);
    fs::remove_dir_all(setting.ours("lib")).unwrap();
    assert_has(&setting.refusal("install"), "keep bin and lib of tornado-native together");

    setting.write("etc/tornado.backend", "tornado.backends=cuda-backend");
    LIBRARIES.iter().for_each(|name| fs::remove_file(setting.sdk.join(name)).unwrap());
    assert_has(&setting.refusal("install"), "has no OpenCL, PTX or SPIR-V backend");

    fs::remove_file(setting.sdk.join("etc/tornado.release")).unwrap();
    for verb in ["install", "uninstall"] {
        assert_has(&setting.refusal(verb), "is not a TornadoVM SDK: it has no etc/tornado.release");
    }
}

#[test]
fn a_damaged_or_newer_backup_is_refused() {
    let setting = Setting::new();
    setting.run("install");
    setting.write(&format!("{BACKUP}/lib__libtornado-ptx.so"), "rot");
    assert_has(&setting.refusal("uninstall"), "is missing or damaged");
    // The remedy that the message gives.
    setting.write(LIBRARIES[1], "from a fresh SDK");
    setting.run("uninstall");

    setting.run("install");
    let manifest = format!("{BACKUP}/manifest.json");
    let outside = r#"{"format": 1, "files": {"../x": {"original": null, "installed": []}}}"#;
    for (json, reason) in [(r#"{"format": 2}"#, "newer"), ("{", "cannot use"), (outside, "outside")]
    {
        setting.write(&manifest, json);
        assert_has(&setting.refusal("install"), reason);
        assert_has(&setting.refusal("uninstall"), reason);
    }
    fs::remove_file(setting.sdk.join(manifest)).unwrap();
    assert_has(&setting.refusal("install"), "manifest.json is missing");
}

#[test]
fn a_backup_of_format_1_stays_restorable() {
    let setting = Setting::new();
    setting.write(LIBRARIES[1], "b");
    setting.write(&format!("{BACKUP}/lib__libtornado-ptx.so"), "a");
    let manifest = r#"{"format": 1, "files": {"lib/libtornado-ptx.so": {
        "original": "ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb",
        "installed": ["3e23e8160039594a33894f6564e1b1348bbd7a0088d42c4acb73eeaed59c009d"]}}}"#;
    setting.write(&format!("{BACKUP}/manifest.json"), manifest);
    setting.run("uninstall");
    assert_eq!(setting.read(LIBRARIES[1]), "a");
}

#[test]
fn the_option_goes_before_the_new_variable_and_that_before_the_old() {
    let setting = Setting::new();
    symlink(setting.ours("bin/tornado-native"), setting.root.path().join("link")).unwrap();
    let attempt = |arguments: &[&str], variables: &[(&str, &str)]| {
        let mut command = Command::new(setting.root.path().join("link"));
        command.current_dir(&setting.sdk).env_clear().envs(variables.iter().copied());
        text(&command.arg("install").args(arguments).output().unwrap())
    };
    assert_has(&attempt(&[], &[]), "name the SDK with --sdk");
    assert_has(
        &attempt(&[], &[("TORNADOVM_HOME", "absent"), ("TORNADO_SDK", ".")]),
        "absent is not",
    );
    assert_has(&attempt(&[], &[("TORNADOVM_HOME", ""), ("TORNADO_SDK", ".")]), "replaced");
    assert_has(&attempt(&["--sdk", "."], &[("TORNADOVM_HOME", "absent")]), "up to date");
}
