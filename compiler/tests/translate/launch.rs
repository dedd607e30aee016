//! Packing the parameter block.

use urus_compiler::Argument::{Address, Local, Value};
use urus_compiler::{Kernel, PackError, ParameterKind, Shape};

use crate::{TARGETS, fixture, translate_for};

pub fn shape(global: [usize; 3], local: [usize; 3]) -> Shape {
    Shape { dimensions: 3, offset: [0; 3], global, local }
}

/// The kernel for each target.
fn kernels(path: &str, name: &str) -> [Kernel; 3] {
    TARGETS.map(|target| {
        let kernels = translate_for(target, &[&fixture(path)]).unwrap().kernels;
        kernels.into_iter().find(|kernel| kernel.interface.name == name).unwrap()
    })
}

#[test]
fn every_target_reads_the_same_block() {
    let blocks = kernels("conformance/kernels/language/memory", "layouts").map(|kernel| {
        assert_eq!((&kernel.offsets[..], kernel.launch_offset), (&[0, 8, 16, 64][..], 72));
        let (arguments, mut block) =
            ([Address(1), Address(2), Value(&[3; 48]), Value(&[4; 4])], Vec::new());
        kernel.pack(&arguments, &shape([8, 1, 1], [4, 1, 1]), 0, &mut block).unwrap();
        block
    });
    assert!(blocks[0] == blocks[1] && blocks[1] == blocks[2]);
}

#[test]
fn local_arguments_are_aligned_and_have_spare_bytes() {
    let [_, kernel, _] = kernels("conformance/kernels/groups", "three_locals");
    let (arguments, mut block) = ([Address(0), Local(37), Value(&[0; 4]), Local(80)], Vec::new());
    let grid = kernel.pack(&arguments, &shape([10, 1, 1], [10, 1, 1]), 0, &mut block).unwrap();
    let start = |index: usize| {
        usize::from_ne_bytes(block[kernel.offsets[index]..][..8].try_into().unwrap())
    };
    assert!(start(1) >= kernel.static_local_bytes && start(1) % 128 == 0);
    assert_eq!((start(3), grid.local_bytes), (start(1) + 128, start(3) + 80 + 16 * 10));
}

#[test]
fn mistakes_are_told_apart() {
    let [kernel, ..] = kernels("conformance/kernels/language/memory", "across_barriers");
    let pack = |arguments: &[_], global| {
        kernel.pack(arguments, &shape(global, [4, 1, 1]), 0, &mut Vec::new()).unwrap_err()
    };
    let (good, line) = ([Address(0), Local(16), Value(&[0; 4])], [8, 1, 1]);
    assert_eq!(pack(&good[..2], line), PackError::Count { expected: 3, given: 2 });
    assert_eq!(
        pack(&[good[0], good[1], Address(0)], line),
        PackError::Size { index: 2, expected: 4, given: 8 }
    );
    assert_eq!(
        pack(&[good[0], good[0], good[2]], line),
        PackError::Kind { index: 1, expected: ParameterKind::Local }
    );
    assert!(matches!(pack(&good, [9, 1, 1]), PackError::GroupSize { .. }));
    assert!(matches!(pack(&good, [1 << 33, 1, 1]), PackError::TooManyGroups { .. }));
    assert!(matches!(pack(&good, [4, 1 << 17, 1 << 17]), PackError::TooManyGroups { .. }));
}

#[test]
fn long_grids_fold_to_fit_a_gpu() {
    let [_, kernel, _] = kernels("compiler/tests/kernels/host", "count");
    let groups = |global| {
        kernel.pack(&[Address(0)], &shape(global, [1; 3]), 0, &mut Vec::new()).unwrap().groups
    };
    assert_eq!(groups([5, 65_535, 65_535]), [5, 65_535, 65_535]);
    assert_eq!(groups([5, 65_537, 1]), [5, 32_768, 3]);
    assert_eq!(groups([5, 3, 100_000]), [5, 32_768, 13]);
}
