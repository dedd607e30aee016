//! cuSOLVER and hipSOLVER, and the batched LAPACK that is in BLAS.

use std::sync::Arc;

use crate::arguments::{Arguments, Batch, Matrix, reachable};
use crate::blas::for_each;
use crate::cpu::{At, fortran, spoil};
use crate::{Outcome, Work, demand};

const INT: usize = size_of::<i32>();

/// The elements of workspace that a routine asks for. They are enough for LAPACK's own.
fn work_size(family: &str, [m, n]: [usize; 2]) -> usize {
    64 + 8 * (m + n) + if family.starts_with("Ssyevd") { 2 * n * n } else { 0 }
}

/// A workspace and its size.
fn workspace(family: &str, shape: [usize; 2], next: &mut Arguments) -> Outcome<Matrix> {
    let (at, size) = (next.word(), next.count()?);
    demand(size >= work_size(family, shape), "the workspace is too small")?;
    Ok(Matrix { at: reachable(at, size * next.size)?, leading: size })
}

/// Gives `work` room on the host for this many numbers of any type.
fn with_room(count: usize, work: impl FnOnce(Matrix)) {
    let mut room = vec![0u128; count];
    work(Matrix { at: room.as_mut_ptr().expose_provenance(), leading: count });
}

/// The work of a function, or none if it only gives a size.
pub fn solver(family: &str, next: &mut Arguments) -> Outcome<Option<Work>> {
    if let Some(routine) = family.strip_suffix("_bufferSize") {
        // How many arguments come before the sizes, and between those and the result.
        let (before, sizes, after) = match routine {
            "?potrf" => (1, 1, 2),
            "Ssyevd" => (2, 1, 3),
            "Sorgqr" => (0, 2, 4),
            "?gesvd" => (0, 2, 0),
            _ => (0, 2, 2),
        };
        (0..before).for_each(|_| _ = next.word());
        let shape = if sizes == 1 { [next.count()?; 2] } else { next.counts()? };
        (0..after).for_each(|_| _ = next.word());
        return next.write(work_size(routine, shape) as i32).map(|()| None);
    }
    let (size, real_size, is_complex) = (next.size, next.real_size, next.is_complex());
    let name = match family {
        "Sorgqr" => next.routine(&["orgqr", "ungqr"]),
        "Ssyevd" => next.routine(&["syevd", "heevd"]),
        _ => next.routine(&[&family[1..6]]),
    };
    Ok(Some(match family {
        "?getrf" => {
            let shape @ [m, n] = next.counts()?;
            let (a, bytes) = (next.matrix(shape)?, work_size(family, shape) * size);
            let (work, pivots, info) =
                (next.array(bytes)?, next.array(m.min(n) * INT)?, next.array(INT)?);
            Arc::new(move || {
                spoil(work, bytes);
                fortran!(name, m, n, a, At(pivots), At(info));
            })
        }
        "?getrs" => {
            let (how, [n, sides]) = (next.operation()?, next.counts()?);
            let (a, pivots) = (next.matrix([n, n])?, next.array(n * INT)?);
            let (b, info) = (next.matrix([n, sides])?, next.array(INT)?);
            Arc::new(move || fortran!(name, how, n, sides, a, At(pivots), b, At(info)))
        }
        "?potrf" => {
            let (fill, n) = (next.fill()?, next.count()?);
            let (a, work, info) =
                (next.matrix([n, n])?, workspace(family, [n, n], next)?, next.array(INT)?);
            Arc::new(move || {
                spoil(work.at, work.leading * size);
                fortran!(name, fill, n, a, At(info));
            })
        }
        "?potrfBatched" => {
            let (fill, n) = (next.fill()?, next.count()?);
            let (a, infos, count) = (next.batch([n, n])?, next.word(), next.count()?);
            reachable(infos, count * INT)?;
            for_each([a], count, move |index, [a]| {
                fortran!(name, fill, n, a, At(infos + index * INT));
                for column in 0..n {
                    let other = if fill == 'L' { 0..column } else { column + 1..n };
                    spoil(a.at + (column * a.leading + other.start) * size, other.len() * size);
                }
            })
        }
        "?potrs" => {
            let (fill, [n, sides]) = (next.fill()?, next.counts()?);
            let (a, b, info) = (next.matrix([n, n])?, next.matrix([n, sides])?, next.array(INT)?);
            Arc::new(move || fortran!(name, fill, n, sides, a, b, At(info)))
        }
        "?geqrf" => {
            let shape @ [m, n] = next.counts()?;
            let (a, tau) = (next.matrix(shape)?, next.array(m.min(n) * size)?);
            let (work, info) = (workspace(family, shape, next)?, next.array(INT)?);
            Arc::new(move || fortran!(name, m, n, a, At(tau), work, At(info)))
        }
        "Sorgqr" => {
            let [m, n, k] = next.counts()?;
            let (a, tau) = (next.matrix([m, n])?, next.array(k * size)?);
            let (work, info) = (workspace(family, [m, n], next)?, next.array(INT)?);
            Arc::new(move || fortran!(name, m, n, k, a, At(tau), work, At(info)))
        }
        "?gesvd" => {
            let ([job_u, job_vt], [m, n]) =
                ([next.word(), next.word()].map(|it| it as u8 as char), next.counts()?);
            demand(m >= n, "NVIDIA's takes no wide matrix")?;
            let wanted = |job, all| {
                if job == 'A' {
                    all
                } else if job == 'S' {
                    n
                } else {
                    0
                }
            };
            let (a, values) = (next.matrix([m, n])?, next.array(n * real_size)?);
            let (u, vt) =
                (next.matrix([m, wanted(job_u, m)])?, next.matrix([n, wanted(job_vt, n)])?);
            let work = workspace(family, [m, n], next)?;
            let (_, info) = (next.array(n.saturating_sub(1) * real_size)?, At(next.array(INT)?));
            Arc::new(move || match is_complex {
                false => fortran!(name, job_u, job_vt, m, n, a, At(values), u, vt, work, info),
                true => with_room(5 * n, |reals| {
                    fortran!(
                        name,
                        job_u,
                        job_vt,
                        m,
                        n,
                        a,
                        At(values),
                        u,
                        vt,
                        work,
                        At(reals.at),
                        info
                    );
                }),
            })
        }
        "Ssyevd" => {
            let job = ['N', 'V'][next.choice(&next.dialect.eigen_modes)?];
            let (fill, n) = (next.fill()?, next.count()?);
            let (a, values) = (next.matrix([n, n])?, At(next.array(n * real_size)?));
            let (work, info) = (workspace(family, [n, n], next)?, At(next.array(INT)?));
            Arc::new(move || {
                with_room(3 + 5 * n, |integers| match is_complex {
                    false => fortran!(name, job, fill, n, a, values, work, integers, info),
                    true => with_room(work.leading, |reals| {
                        fortran!(name, job, fill, n, a, values, work, reals, integers, info);
                    }),
                });
            })
        }
        _ => unreachable!("{family} is not simulated"),
    }))
}

pub fn batched(family: &str, next: &mut Arguments) -> Outcome<Work> {
    let (name, size) = (next.routine(&[&family[1..6]]), next.size);
    // The count comes last, so the lists that depend on it are checked afterwards.
    let count_for = |next: &mut Arguments, lists: &[(usize, usize)]| {
        let count = next.count()?;
        lists
            .iter()
            .try_for_each(|&(at, each)| reachable(at, count * each * INT).map(drop))
            .map(|()| count)
    };
    Ok(match family {
        "?getrfBatched" => {
            let n = next.count()?;
            let (a, pivots, infos) = (next.batch([n, n])?, next.word(), next.word());
            for_each([a], count_for(next, &[(pivots, n), (infos, 1)])?, move |index, [a]| {
                fortran!(name, n, n, a, At(pivots + index * n * INT), At(infos + index * INT));
            })
        }
        "?getrsBatched" => {
            let (how, [n, sides]) = (next.operation()?, next.counts()?);
            let (a, pivots, b) = (next.batch([n, n])?, next.word(), next.batch([n, sides])?);
            next.write(0)?;
            for_each([a, b], count_for(next, &[(pivots, n)])?, move |index, [a, b]| {
                fortran!(name, how, n, sides, a, At(pivots + index * n * INT), b, 0);
            })
        }
        "?getriBatched" => {
            let n = next.count()?;
            let (a, pivots, c, infos) =
                (next.batch([n, n])?, next.word(), next.batch([n, n])?, next.word());
            demand(a.list != c.list, "it does not work in place")?;
            for_each([a, c], count_for(next, &[(pivots, n), (infos, 1)])?, move |index, [a, c]| {
                let (pivots, info) = (At(pivots + index * n * INT), At(infos + index * INT));
                fortran!(name.replace("getri", "lacpy"), 'A', n, n, a, c);
                with_room(n, |work| fortran!(name, n, c, pivots, work, info));
            })
        }
        "?geqrfBatched" => {
            let [m, n] = next.counts()?;
            let (a, tau) = (
                next.batch([m, n])?,
                Batch { list: next.word(), leading: 1, bytes: m.min(n) * size },
            );
            next.write(0)?;
            for_each([a, tau], next.count()?, move |_, [a, tau]| {
                with_room(n, |work| fortran!(name, m, n, a, At(tau.at), work, 0));
            })
        }
        _ => unreachable!("{family} is not simulated"),
    })
}
