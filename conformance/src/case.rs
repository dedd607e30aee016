//! What a case is.

use crate::features::Feature;
use crate::rig::Rig;
use crate::ur::Client;

/// One thing that an adapter must do. It fails by panicking, and has no way to skip itself.
pub struct Case {
    path: &'static str,
    /// What the device must offer: for the case's whole file, and for the case.
    needs: [&'static [Feature]; 2],
    pub run: fn(&Rig),
    /// What [`Rig::run_child`] runs in a new process, on the bytes that it is given.
    pub child: Option<fn(&Client, &[u8])>,
    /// All of it runs in a new process, which no earlier case has left anything in.
    ///
    /// A case needs that if one queue must go on while another is blocked. Earlier cases leave
    /// streams behind for later queues, and beyond four, HIP's streams share hardware queues.
    pub is_alone: bool,
    /// It runs only with `--long`.
    pub is_long: bool,
}

impl Case {
    pub const fn new(path: &'static str, needs: [&'static [Feature]; 2], run: fn(&Rig)) -> Self {
        Self { path, needs, run, child: None, is_alone: false, is_long: false }
    }

    pub const fn child(self, child: fn(&Client, &[u8])) -> Self {
        Self { child: Some(child), ..self }
    }

    pub const fn alone(self) -> Self {
        Self { is_alone: true, ..self }
    }

    pub const fn long(self) -> Self {
        Self { is_long: true, ..self }
    }

    /// `file.function`.
    pub fn name(&self) -> String {
        self.path.rsplit("::").next().unwrap_or_default().to_owned()
    }

    pub fn needs(&self) -> impl Iterator<Item = &'static Feature> {
        self.needs.into_iter().flatten()
    }
}

/// Lists a file's cases as `CASES`. Features in brackets are what all of them need, or one.
macro_rules! cases {
    (
        $([$($common:ident),*];)?
        $($run:ident $([$($need:ident),*])? $(.$trait:ident($($value:expr)?))*,)*
    ) => {
        const NEEDS: &[Feature] = &[$($($crate::features::$common),*)?];
        pub const CASES: &[Case] = &[$(
            Case::new(
                concat!(module_path!(), ".", stringify!($run)),
                [NEEDS, &[$($($crate::features::$need),*)?]],
                $run,
            )$(.$trait($($value)?))*
        ),*];
    };
}
