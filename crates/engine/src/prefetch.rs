//! Asking the cache for memory before it is needed.

const CACHE_LINE: usize = 64;

/// Starts loading `value` into the cache, without waiting for it.
///
/// A large network's sites push each other out of the cache between their turns. Fetching them
/// ahead saves 3 to 4% on the benchmark's dragonflies, and more on a torus when other work shares
/// the cache.
#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<i8>();
    for line in 0..size_of_val(value).div_ceil(CACHE_LINE) {
        fetch_line(start.wrapping_add(line * CACHE_LINE));
    }
}

/// Brings many items into the cache by reading a `field` of one in each line. Of a long burst of
/// [`prefetch`]es the processor drops most, whereas reads stream in.
#[inline(always)]
pub fn stream_in<T>(items: &[T], field: impl Fn(&T) -> u32) {
    let in_each_line = items.iter().step_by((CACHE_LINE / size_of::<T>()).max(1));
    std::hint::black_box(in_each_line.fold(0, |all, item| all | field(item)));
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
#[expect(unsafe_code)]
fn fetch_line(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: every x86-64 processor has SSE, and a prefetch of any address changes no state.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn fetch_line(_: *const i8) {}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    /// Which of 9 items of so many words are read.
    fn read<const WORDS: usize>() -> Vec<u32> {
        let (items, read) =
            (Vec::from_iter((0..9).map(|it| [it; WORDS])), RefCell::new(Vec::new()));
        stream_in(&items, |item| {
            read.borrow_mut().push(item[0]);
            item[0]
        });
        read.into_inner()
    }

    #[test]
    fn streaming_reads_one_item_in_each_line() {
        assert_eq!(read::<4>(), [0, 4, 8]);
        assert_eq!(read::<40>(), Vec::from_iter(0..9));
    }
}
