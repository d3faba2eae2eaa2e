//! The world map, on which a destination is picked.

use super::*;

records! {
    /// The open world map. Its indexes all name one of `destinations`.
    struct FieldMapState {
        revision: u32,
        field_name: Text as Utf8<u8, 0, 255>,
        current_node_index: Option<u8>,
        destinations: Vec<FieldMapDestination> as List<u8, 0, 255>,
        selection: Option<u8>,
    } where rules::field_map_indexes;

    /// A place to travel to. `index` is its position in the list.
    struct FieldMapDestination {
        index: u8,
        screen_x: u16,
        screen_y: u16,
        name: Text as Utf8<u8, 0, 255>,
        checksum: u16,
        map_id: u16,
        map_x: u16,
        map_y: u16,
    };
}

enumerations! {
    /// What happened to the world map.
    enum FieldMapChange: u8 {
        1 => Opened, 2 => Changed, 3 => SelectionSubmitted, 4 => Closed,
    };
}
