//! Which code runs on which GPU. An architecture is a processor with features, such as
//! `gfx90a:sramecc+:xnack-`. Code that names no setting for a feature runs with either.

/// The generic targets, and how the names of their processors start.
const GENERIC: [(&str, &[&str]); 6] = [
    ("gfx9-generic", &["gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"]),
    ("gfx9-4-generic", &["gfx942", "gfx950"]),
    ("gfx10-1-generic", &["gfx101"]),
    ("gfx10-3-generic", &["gfx103"]),
    ("gfx11-generic", &["gfx110", "gfx115"]),
    ("gfx12-generic", &["gfx120"]),
];

/// How code suits a device, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    Generic,
}

/// `None` if code that was `built` so cannot run on the device.
pub fn fit(built: &str, device: &str) -> Option<Fit> {
    let (mut needed, mut offered) = (built.split(':'), device.split(':'));
    let (target, processor) = (needed.next()?, offered.next()?);
    if !needed.all(|feature| offered.clone().any(|it| it == feature)) {
        return None;
    }
    match GENERIC.iter().find(|(name, _)| *name == target) {
        Some((_, starts)) => {
            starts.iter().any(|it| processor.starts_with(it)).then_some(Fit::Generic)
        }
        None => (target == processor).then_some(Fit::Exact),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_runs_where_its_processor_and_features_agree() {
        let device = "gfx90a:sramecc+:xnack-";
        assert_eq!(
            ["gfx90a", "gfx90a:xnack-", device].map(|it| fit(it, device)),
            [Some(Fit::Exact); 3]
        );
        assert_eq!(
            ["gfx908", "gfx90a:xnack+", "gfx11-generic"].map(|it| fit(it, device)),
            [None; 3]
        );
    }

    #[test]
    fn a_generic_target_covers_its_family_and_no_lookalike() {
        for (target, member, stranger) in [
            ("gfx9-generic", "gfx906", "gfx90a"),
            ("gfx9-generic", "gfx90c", "gfx942"),
            ("gfx9-4-generic", "gfx950", "gfx908"),
            ("gfx10-3-generic", "gfx1030", "gfx1010"),
            ("gfx12-generic", "gfx1201", "gfx1250"),
        ] {
            assert_eq!([member, stranger].map(|it| fit(target, it)), [Some(Fit::Generic), None]);
        }
    }
}
