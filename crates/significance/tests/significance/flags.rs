//! The switchboard against a model of a host.

use std::collections::BTreeMap;

use lamplighter_significance::{Switch, Switchboard};

use crate::*;

#[derive(Clone, Debug)]
enum Step {
    Spawn(u8, Light),
    Despawn(u8),
    Move(u8, [f64; 3]),
    /// The host inverts a flag, and the switchboard finds out by looking.
    Toggle(u8),
    Author(u8, bool),
    Rescan,
    Configure(Settings),
    Tick(Option<[f64; 3]>, f32),
    Restore,
}

fn any_step() -> impl Strategy<Value = Step> {
    let key = || 0..10u8;
    prop_oneof![
        3 => (key(), any_light()).prop_map(|(key, light)| Step::Spawn(key, light)),
        1 => key().prop_map(Step::Despawn),
        1 => (key(), any_place()).prop_map(|(key, place)| Step::Move(key, place)),
        1 => key().prop_map(Step::Toggle),
        1 => (key(), any::<bool>()).prop_map(|(key, flag)| Step::Author(key, flag)),
        1 => Just(Step::Rescan),
        1 => any_settings().prop_map(Step::Configure),
        6 => (prop::option::weighted(0.9, any_place()), 0.0..0.6f32).prop_map(|(place, dt)| Step::Tick(place, dt)),
        1 => Just(Step::Restore),
    ]
}

/// Each light as it is now, with its authored flag.
#[derive(Default)]
struct Host(BTreeMap<u8, (Light, bool)>);

impl Host {
    fn write(&mut self, switches: &[Switch<u8>]) {
        for switch in switches {
            let (light, authored) = self.0.get_mut(&switch.key).expect("a living light");
            assert_ne!(light.cast_shadows, switch.cast_shadows, "a write without a change");
            assert!(*authored || !switch.cast_shadows, "a shadow that was never authored");
            light.cast_shadows = switch.cast_shadows;
        }
    }

    fn is_as_authored(&self) -> bool {
        self.0.values().all(|(light, authored)| light.cast_shadows == *authored)
    }

    fn edit(&mut self, board: &mut Switchboard<u8>, key: u8, edit: impl FnOnce(&mut Light, &mut bool)) {
        if let Some((light, authored)) = self.0.get_mut(&key) {
            edit(light, authored);
            board.observe(key, *light);
        }
    }

    fn take(&mut self, step: &Step, board: &mut Switchboard<u8>) {
        match *step {
            Step::Spawn(key, light) => {
                self.take(&Step::Despawn(key), board);
                self.0.insert(key, (light, light.cast_shadows));
                board.observe(key, light);
            }
            Step::Despawn(key) => assert_eq!(board.forget(key), self.0.remove(&key).map(|(_, authored)| authored)),
            Step::Move(key, place) => self.edit(board, key, |light, _| light.position = place),
            Step::Toggle(key) => {
                self.edit(board, key, |light, authored| [light.cast_shadows, *authored] = [!light.cast_shadows; 2])
            }
            Step::Author(key, flag) => {
                assert_eq!(board.author(key, flag), self.0.contains_key(&key));
                self.edit(board, key, |light, authored| [light.cast_shadows, *authored] = [flag; 2]);
            }
            Step::Rescan => board.rescan(self.0.iter().map(|(key, (light, _))| (*key, *light))),
            Step::Configure(settings) => board.set_settings(settings),
            Step::Tick(place, dt) => self.write(board.tick(place.map(Viewer::at).as_slice(), dt)),
            Step::Restore => self.write(board.restore()),
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_light_ends_as_authored(steps in prop::collection::vec(any_step(), 1..200), tear_down: bool) {
        let (mut host, mut board) = (Host::default(), Switchboard::new(Settings::default()));
        for step in &steps {
            host.take(step, &mut board);
            if matches!(step, Step::Tick(Some(_), _)) && board.counts() != Default::default() {
                let shadowed = host.0.values().filter(|(light, _)| light.cast_shadows).count();
                prop_assert_eq!(shadowed, board.counts().shadowed as usize);
            }
        }
        if tear_down {
            host.write(board.restore());
        } else {
            board.set_settings(Settings { enable: false, ..Settings::default() });
            host.write(board.tick(&[], FRAME));
            prop_assert_eq!(board.tick(&from(0.0), 1.0), []);
        }
        prop_assert!(host.is_as_authored());
        prop_assert_eq!(board.restore(), []);
    }
}

#[test]
fn a_rescan_adopts_forgets_and_keeps_the_authored_value() {
    let mut board = Switchboard::new(Settings::default());
    assert!(board.rescan_due());
    board.rescan([(1, lamp()), (2, lamp())]);
    assert_eq!(board.tick(&from(900.0), 0.6).len(), 2);
    assert!(!board.rescan_due());
    board.tick(&from(900.0), 0.6);
    assert!(board.rescan_due());

    board.rescan([(1, Light { cast_shadows: false, ..lamp() }), (3, lamp())]);
    assert_eq!(board.tick(&from(900.0), FRAME), [Switch { key: 3, cast_shadows: false }]);
    assert_eq!([1, 2, 3].map(|key| board.authored(key)), [Some(true), None, Some(true)]);
    assert_eq!(board.counts().managed, 2);
}
