//! Holds the roles against the tags, such as `[in][optional]`, that `ur_api.h` gives each parameter.

use std::any::TypeId;
use std::collections::BTreeSet;

use c_api::packages;
use ur_sys::role::{Content, Direction, Ownership, Reach, Role};
use ur_sys::signatures;

/// Where the header leaves a tag out, as `function parameter tag`. `*` is any function.
const MISSING_FROM_THE_HEADER: &str = "
    * pBinaries range(0,NumBinaries)
    * pIL range(0,length)
    * pPattern range(0,patternSize)
    * pSyncPointWaitList range(0,numSyncPointsInWaitList)
    urKernelSetSpecializationConstants pSpecConstants range(0,count)

    * phEvent alloc
    * ppMem alloc
    urGraphInstantiateGraphExp phExecGraph alloc
    urIPCOpenPhysMemHandleExp phPhysMem alloc
    urMemBufferPartition phMem alloc
    urMemImageCreateWithNativeHandle phMem alloc
    urQueueEndGraphCaptureExp phGraph alloc
    urUSMPoolCreateExp pPool alloc

    urEnqueueUSMFreeExp pMem release
    urGraphDestroyExp hGraph release
    urGraphExecutableGraphDestroyExp hExecutableGraph release
    urIPCClosePhysMemHandleExp hPhysMem release
    urUSMFree pMem release
    urUSMPoolDestroyExp hPool release

    * hBuffer bounds
    * hDstMem bounds
    * hSrcMem bounds
    * pDst bounds
    * pSrc bounds
";

/// Where we do. An image's size is not checked, and a number cannot be null.
const MISSING_FROM_THE_LIST: &str = "
    * hImage bounds
    * hImageDst bounds
    * hImageSrc bounds
    urEnqueueGraphExp numEventsInWaitList optional
";

/// Each parameter of `function`, with its tags. They stand at the start of the comment above it.
fn parameters(header: &str, function: &str) -> Vec<(String, BTreeSet<String>)> {
    let start = |first| header.split_once(&format!("{function}({first}"));
    let (_, rest) = start("\n").or_else(|| start("void")).unwrap();
    let (mut parameters, mut comment) = (Vec::new(), String::new());
    for line in rest.split_once(");\n").unwrap().0.lines().map(str::trim) {
        if let Some(text) = line.strip_prefix("///") {
            comment += &text.replace(' ', "");
        } else if !comment.is_empty() && (line.ends_with(',') || line.contains([' ', '*'])) {
            // A long type has a line to itself.
            let name = line.trim_end_matches(',').rsplit([' ', '*']).next().unwrap();
            if !name.ends_with("_t") {
                parameters.push((name.to_owned(), tags_in(&std::mem::take(&mut comment))));
            }
        }
    }
    parameters
}

fn tags_in(mut comment: &str) -> BTreeSet<String> {
    let mut tags = BTreeSet::new();
    while let Some((tag, rest)) = comment.strip_prefix('[').and_then(|it| it.split_once(']')) {
        match tag.split('(').next().unwrap() {
            // What kind of value it is, which is the type's to say.
            "typename" | "nocheck" => {}
            "range" => _ = tags.insert(tag.to_owned()),
            words => tags.extend(words.split(',').map(String::from)),
        }
        comment = rest;
    }
    tags
}

fn tags_of(role: &Role) -> BTreeSet<String> {
    let flags = [
        ("in", role.direction != Direction::Out),
        ("out", role.direction != Direction::In),
        ("optional", role.is_optional),
        ("alloc", role.ownership == Ownership::Alloc),
        ("retain", role.ownership == Ownership::Retain),
        ("release", role.ownership == Ownership::Release),
        ("bounds", role.reach.is_some()),
    ];
    let mut tags = BTreeSet::from_iter(flags.iter().filter(|it| it.1).map(|it| it.0.to_owned()));
    if let Content::List(list) = role.content {
        tags.insert(format!("range(0,{})", list.count));
    }
    tags
}

/// The differences that `known` does not list, and then the lines of it that match none.
fn unexplained(differences: &[String], known: &str) -> Vec<String> {
    let known = Vec::from_iter(known.lines().map(str::trim).filter(|line| !line.is_empty()));
    let matches = |line: &str, difference: &str| match line.strip_prefix('*') {
        Some(end) => difference.ends_with(end),
        None => difference == line,
    };
    let new = differences.iter().filter(|it| !known.iter().any(|line| matches(line, it)));
    let stale = known.iter().filter(|line| !differences.iter().any(|it| matches(line, it)));
    new.cloned().chain(stale.map(|line| format!("no longer: {line}"))).collect()
}

#[test]
#[ignore = "needs scripts/install-packages"]
fn each_role_is_what_the_header_says() {
    let header = packages::folder("sycl").join("include/unified-runtime/ur_api.h");
    let header = std::fs::read_to_string(header).unwrap();
    let (mut only_ours, mut only_theirs) = (Vec::new(), Vec::new());
    for signature in signatures::ALL {
        let theirs = parameters(&header, signature.name);
        let names = Vec::from_iter(signature.parameters.iter().map(|it| it.name));
        assert_eq!(Vec::from_iter(theirs.iter().map(|it| &it.0)), names, "{}", signature.name);
        for (parameter, (name, theirs)) in signature.parameters.iter().zip(&theirs) {
            let ours = tags_of(&parameter.role);
            let line = |tag| format!("{} {name} {tag}", signature.name);
            only_ours.extend(ours.difference(theirs).map(line));
            only_theirs.extend(theirs.difference(&ours).map(line));
        }
    }
    assert_eq!(unexplained(&only_ours, MISSING_FROM_THE_HEADER), [""; 0]);
    assert_eq!(unexplained(&only_theirs, MISSING_FROM_THE_LIST), [""; 0]);
}

#[test]
fn a_role_names_siblings_of_the_right_kind() {
    let numbers = [TypeId::of::<u32>(), TypeId::of::<usize>()];
    for signature in signatures::ALL {
        let get = |name| signature.parameters.iter().find(|it| it.name == name).unwrap();
        let is_number = |name| numbers.contains(&get(name).ty);
        let is_count = |name| is_number(name) && get(name).role.content == Content::Count;
        for parameter in signature.parameters {
            let content_fits = match parameter.role.content {
                Content::List(list) => is_count(list.count),
                Content::Dimensions { count } => is_count(count),
                Content::Answer { size, .. } => is_number(size),
                _ => true,
            };
            let reach_fits = parameter.role.reach.is_none_or(|reach| match reach {
                Reach::Bounds { offset, size } => is_number(offset) && is_number(size),
                Reach::Bytes { size } => is_number(size),
                Reach::Rows { pitch, height } => is_number(pitch) && is_number(height),
                Reach::Rect { origin, region, row_pitch, slice_pitch } => {
                    get(origin).role.content == Content::Origin
                        && get(region).ty == TypeId::of::<ur_sys::ur_rect_region_t>()
                        && is_number(row_pitch)
                        && is_number(slice_pitch)
                }
            });
            assert!(content_fits && reach_fits, "{} {}", signature.name, parameter.name);
        }
    }
}

#[test]
fn a_command_that_frees_later_gives_nothing_back_at_once() {
    assert!(signatures::urUSMFree.gives_back() && signatures::urVirtualMemUnmap.gives_back());
    assert!(!signatures::urEnqueueUSMFreeExp.gives_back());
}
