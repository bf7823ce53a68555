//! Starting a thread for each of a few items.

/// Does `work` on all items at once, the first on the calling thread. Each thread starts half of
/// those that are left, since starting a hundred in turn takes as long as a window.
pub(crate) fn in_parallel<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(usize, T) -> R + Sync,
) -> Vec<R> {
    halves(items.into_iter().enumerate().collect(), &work)
}

fn halves<T: Send, R: Send>(
    mut items: Vec<(usize, T)>,
    work: &(impl Fn(usize, T) -> R + Sync),
) -> Vec<R> {
    if items.len() < 2 {
        return items.into_iter().map(|(index, item)| work(index, item)).collect();
    }
    let later = items.split_off(items.len() / 2);
    std::thread::scope(|scope| {
        let other = scope.spawn(|| halves(later, work));
        let mut results = halves(items, work);
        results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        results
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn all_run_at_once_and_answer_in_order() {
        for count in [0, 1, 2, 7] {
            let all_have_begun = Barrier::new(count);
            let answers = in_parallel(10..10 + count, |index, item| {
                all_have_begun.wait();
                index + item
            });
            assert!(answers.into_iter().eq((10..).step_by(2).take(count)));
        }
    }

    #[test]
    fn the_caller_does_the_first_item() {
        let caller = std::thread::current().id();
        let is_callers = in_parallel(0..5, |_, _| std::thread::current().id() == caller);
        assert_eq!(is_callers, [true, false, false, false, false]);
    }

    #[test]
    #[should_panic(expected = "the last")]
    fn a_panic_on_another_thread_keeps_its_message() {
        in_parallel(0..3, |index, _| assert!(index < 2, "the last"));
    }
}
