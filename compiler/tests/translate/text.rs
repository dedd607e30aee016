//! Names and options stay text.

use spirv::Op;
use urus_compiler::{Linked, Module, Options, TranslateError};

use crate::assemble::*;
use crate::{TARGETS, translate_for};

#[test]
fn no_name_reaches_the_source_unless_it_is_an_identifier() {
    let name = "MARK(){}\n#include \"x\" /* é";
    let mut it = Assembler::new(name);
    let variable = it.value(Op::Variable, INT_POINTER, &[5, ONE]);
    it.op(
        Op::Decorate,
        &[vec![variable, spirv::Decoration::LinkageAttributes as u32], string(name), vec![0]]
            .concat(),
    );
    let module = it.kernel(|it, _| it.op(Op::Store, &[variable, TWO]));
    let linked = Linked::new(&[Module::read(&module).unwrap().into()], &[]).unwrap();
    assert_eq!([&linked.kernels()[0].name, &linked.globals().named[0].name], [name; 2]);
    for target in TARGETS {
        assert!(!linked.translate(0, target).unwrap().source.contains("MARK"));
    }
}

#[test]
fn a_symbol_is_readable_and_never_a_word_of_the_language() {
    for (name, symbol) in [
        ("saxpy", "kernel_saxpy"),
        ("int", "kernel_int"),
        ("_ZTS3Add", "_ZTS3Add"),
        ("a.b", "kernel0"),
    ] {
        let module = Assembler::new(name).kernel(|_, _| {});
        assert_eq!(translate_for(TARGETS[1], &[&module]).unwrap().kernels[0].symbol, symbol);
    }
}

#[test]
fn options_for_other_compilers_change_nothing() {
    let intel = " -cl-kernel-arg-info\r\n-igc_opts 'PartitionUnit=1, Threshold=5' -D NAME=1 -I\t\"a b\" \
        -ftarget-register-alloc-mode=pvc:auto -ze-opt-large-register-file -doubleGRF -Wl,-z,x ";
    assert_eq!(Options::parse(intel), Ok(Options::default()));
    assert_eq!(
        Options::parse("-fplugin=x.so"),
        Err(TranslateError::BadOption("-fplugin=x.so".into()))
    );
    let flags = Options::parse("-cl-opt-disable -g").unwrap().flags(TARGETS[0]);
    assert!(flags.ends_with(&["-O0", "-g"]), "{flags:?}");
}
