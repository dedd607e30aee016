//! What the events of an in-order queue cost in driver calls.

use ur_sys::*;

use crate::simulated::client::Client;
use crate::simulated::machine::Machine;
use crate::simulated::vendors::CUDA;

#[test]
#[ignore = "needs scripts/install-packages"]
fn an_event_is_recorded_only_if_it_is_used_or_held() {
    let machine = Machine::with_child(&CUDA, || {
        let client = Client::start();
        let gpu = client.open(0);
        let (add, word) = (gpu.try_build().unwrap(), gpu.zeros(1));
        let launch = || add.launch_with_event(&gpu, word as usize);
        let [recorded, created] = ["cuEventRecord", "cuEventCreate"].map(|call| {
            let count = move || CUDA.count(&format!("calls {call}"));
            let before = count();
            move || count() - before
        });

        (0..10).for_each(|_| ok!(urEventRelease(launch())));
        assert_eq!([recorded(), created()], [0, 0]);

        // Each is held until the next launch has been made.
        let last = (0..10).fold(launch(), |previous, _| {
            let next = launch();
            ok!(urEventRelease(previous));
            next
        });
        assert_eq!(recorded(), 10);
        ok!(urEventWait(1, &last));
        ok!(urEventRelease(last));
        assert_eq!(recorded(), 11);
        assert!(created() <= 3, "{} native events were made for a chain", created());
        assert_eq!(gpu.take(word, 1), [21]);
    });
    machine.run_child().well();
}
