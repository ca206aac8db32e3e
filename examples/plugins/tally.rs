//! A reporter in Rust with no crates. It prints how many records each step gave.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::mem::size_of;
use std::os::raw::{c_char, c_void};
use std::os::unix::io::FromRawFd;
use std::ptr::null;

const OK: i32 = 0;
const FAILED: i32 = -1;
const REPORTER: u32 = 5;

type Text = *const c_char;
type Unused = *const c_void;

/// `struct assay_host`, as far as it is used here.
#[repr(C)]
struct Host {
    size: u32,
    abi_level: u32,
    settings_to_declare_input: [Unused; 5],
    open_output: unsafe extern "C" fn(*const Host, Text) -> i32,
    emit: Unused,
    records: unsafe extern "C" fn(*const Host, Text) -> *mut c_void,
    next: unsafe extern "C" fn(*mut c_void, *mut Text, *mut usize) -> i32,
    close: unsafe extern "C" fn(*mut c_void),
}

/// `struct assay_plugin` at level 1.
#[repr(C)]
pub struct Plugin {
    size: u32,
    abi_level: u32,
    option_size: u32,
    check_size: u32,
    kind: u32,
    name: Text,
    version: Text,
    summary: Text,
    options: Unused,
    consumes: *const Text,
    produces: *const Text,
    checks: Unused,
    check: Option<unsafe extern "C" fn(*const Host) -> i32>,
    run: unsafe extern "C" fn(*const Host) -> i32,
}

const fn text(terminated: &'static [u8]) -> Text {
    terminated.as_ptr().cast()
}

/// A record's own members come before its data, and a step's id needs no escapes.
fn step_of(record: &[u8]) -> Option<String> {
    let text = std::str::from_utf8(record).ok()?;
    let (_, rest) = text.split_once("\"step\":\"")?;
    Some(rest.split_once('"')?.0.to_owned())
}

unsafe fn count(host: *const Host) -> Option<BTreeMap<String, u64>> {
    let mut counts = BTreeMap::new();
    let cursor = ((*host).records)(host, text(b"*\0"));
    let (mut json, mut length): (Text, usize) = (null(), 0);
    while ((*host).next)(cursor, &mut json, &mut length) == 1 {
        let record = std::slice::from_raw_parts(json.cast(), length);
        *counts.entry(step_of(record)?).or_insert(0) += 1;
    }
    ((*host).close)(cursor);
    Some(counts)
}

unsafe extern "C" fn run(host: *const Host) -> i32 {
    let fd = ((*host).open_output)(host, text(b"-\0"));
    if fd < 0 {
        return FAILED;
    }
    let mut terminal = File::from_raw_fd(fd);
    let written = count(host).map(|counts| {
        counts
            .iter()
            .try_for_each(|(step, count)| writeln!(terminal, "{count:>6} {step}"))
    });
    match written {
        Some(Ok(())) => OK,
        _ => FAILED,
    }
}

#[no_mangle]
pub extern "C" fn assay_plugin_v1() -> *const Plugin {
    const CONSUMES: &[Text] = &[text(b"*\0"), null()];
    const PLUGIN: &Plugin = &Plugin {
        size: size_of::<Plugin>() as u32,
        abi_level: 1,
        option_size: 0,
        check_size: 0,
        kind: REPORTER,
        name: text(b"tally\0"),
        version: text(b"1\0"),
        summary: text(b"Counts the records of each step\0"),
        options: null(),
        consumes: CONSUMES.as_ptr(),
        produces: null(),
        checks: null(),
        check: None,
        run,
    };
    PLUGIN
}
