//! Finds what the process has loaded. This library links neither oneMKL, libsycl nor libstdc++.

use std::ffi::{CStr, CString, c_int, c_void};
use std::ops::Range;
use std::sync::OnceLock;

/// A loaded library, or the program.
pub struct Object {
    path: CString,
    code: Range<usize>,
}

impl Object {
    /// All of them but this library, the newest first.
    pub fn others() -> Vec<Self> {
        unsafe extern "C" fn add(
            info: *mut libc::dl_phdr_info,
            _: usize,
            all: *mut c_void,
        ) -> c_int {
            // SAFETY: the linker describes one object, and passes on the list below.
            let (info, all) = unsafe { (&*info, &mut *all.cast::<Vec<Object>>()) };
            // SAFETY: as above.
            let (path, segments) = unsafe {
                let segments = std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into());
                (CStr::from_ptr(info.dlpi_name).to_owned(), segments)
            };
            let ends = segments.iter().map(|it| (it.p_vaddr + it.p_memsz) as usize);
            let start = info.dlpi_addr as usize;
            all.push(Object { path, code: start..start + ends.max().unwrap_or(0) });
            0
        }
        let mut all = Vec::<Self>::new();
        // SAFETY: `add` gets the list that it expects.
        unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut all).cast()) };
        all.retain(|object| !object.holds(Self::others as *const () as usize));
        all.reverse();
        all
    }

    pub fn holds(&self, address: usize) -> bool {
        self.code.contains(&address)
    }

    /// Its file's name, with no folder.
    pub fn name(&self) -> &str {
        let name = self.path.as_bytes().rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        str::from_utf8(name).unwrap_or_default()
    }

    /// The address of a symbol that it defines itself. Then it stays loaded for good.
    fn definition(&self, symbol: &CStr) -> Option<usize> {
        // SAFETY: nothing new is loaded, and the handle is closed only if nothing of it is kept.
        unsafe {
            let handle = libc::dlopen(self.path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
            let address =
                (!handle.is_null()).then(|| libc::dlsym(handle, symbol.as_ptr()).addr())?;
            if !self.holds(address) {
                libc::dlclose(handle);
                return None;
            }
            Some(address).filter(|&it| it != 0)
        }
    }
}

/// Another library's symbol, which is looked for at its first use.
pub struct Symbol {
    name: &'static str,
    /// The address, and the name of the library's file.
    found: OnceLock<(usize, String)>,
}

impl Symbol {
    pub const fn new(name: &'static str) -> Self {
        Self { name, found: OnceLock::new() }
    }

    /// The first that is defined, of names that differ between releases.
    pub fn first_of(symbols: &[Self]) -> &Self {
        let known = symbols.iter().find(|it| it.found.get().is_some());
        known.or_else(|| symbols.iter().find(|it| it.find().is_some())).unwrap_or(&symbols[0])
    }

    fn find(&self) -> Option<&(usize, String)> {
        // It searches with no lock of its own, since a library's initialiser may be the caller.
        self.found.get().or_else(|| {
            let name = CString::new(self.name).ok()?;
            let define = |it: Object| Some((it.definition(&name)?, it.name().to_owned()));
            let found = Object::others().into_iter().find_map(define);
            // SAFETY: it only clears the error of the objects that lack the symbol.
            unsafe { libc::dlerror() };
            found.map(|found| self.found.get_or_init(|| found))
        })
    }

    pub fn is_defined(&self) -> bool {
        self.find().is_some()
    }

    /// The name of the file that defines it.
    pub fn library(&self) -> &str {
        self.find().map_or("", |(_, library)| library)
    }

    /// If nothing defines it, the process ends, as the dynamic linker would have ended it.
    pub fn address(&self) -> usize {
        let Some(&(address, _)) = self.find() else {
            eprintln!("urus: symbol lookup error: undefined symbol: {}", self.name);
            // SAFETY: it only ends the process.
            unsafe { libc::_exit(127) }
        };
        address
    }

    /// # Safety
    /// `F` must be a function pointer of the symbol's type.
    pub unsafe fn function<F: Copy>(&self) -> F {
        // SAFETY: the caller vouches for the type.
        unsafe { std::mem::transmute_copy(&self.address()) }
    }
}

/// Calls another library: `foreign!(symbol => fn(types) -> result)(arguments)`. The types must be
/// the symbol's, with `this` and a returned object first, and safe for any value.
macro_rules! foreign {
    ($symbol:expr => $(for<$life:lifetime>)? fn($($ty:ty),*) $(-> $result:ty)?) => {{
        static SYMBOL: $crate::linker::Symbol = $crate::linker::Symbol::new($symbol);
        // SAFETY: the macro's user spells the type beside the declaration that it is made from.
        unsafe { SYMBOL.function::<$(for<$life>)? extern "C-unwind" fn($($ty),*) $(-> $result)?>() }
    }};
}

/// Exports another library's function. Its body calls the real one by the first name.
macro_rules! interpose {
    ([$($piece:literal),*] $(for<$life:lifetime>)? |$real:ident $(, $name:ident: $ty:ty)*| $(-> $result:ty)? $body:block) => {
        const _: () = {
            #[unsafe(export_name = symbol!($($piece),*))]
            extern "C-unwind" fn export$(<$life>)?($($name: $ty),*) $(-> $result)? {
                let $real = $crate::linker::foreign!(symbol!($($piece),*) => fn($($ty),*) $(-> $result)?);
                $body
            }
        };
    };
}

pub(crate) use {foreign, interpose};
