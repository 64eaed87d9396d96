//! On its own, since it ends the observing of its process.

use std::time::SystemTime;
use std::{fs, thread};

use observe::{Device, Library, Track, Work};

static LIBRARY: Library = Library { name: "test", number: 1, never_released: Vec::new };

#[test]
fn a_driver_that_never_answers_cannot_hold_up_the_exit() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().to_str().unwrap();
    support::settings::init(|name| (name == "tornado.native.trace").then(|| path.into()));
    observe::start(&LIBRARY, SystemTime::now());
    let device = Device::observed(0, || "GPU".into(), || Ok(Vec::new())).unwrap();
    let (track, caller) = (Track::new(device, "queue"), thread::current().id());
    for name in ["asked about", "waiting"] {
        track.add(Work::Graph { name }, 0, move || {
            while thread::current().id() != caller {
                thread::park();
            }
            Ok(None)
        });
    }
    observe::finish();

    let trace: serde_json::Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let last = trace["traceEvents"].as_array().unwrap().last().unwrap();
    assert_eq!(last["args"]["unfinished"], true, "{trace}");
}
