//! The world map, on which a destination is picked.

use super::*;

records! {
    /// The open world map.
    struct FieldMapState {
        /// The version of this state, which a [`CommandKind::SelectFieldMapDestination`] quotes.
        revision: u32,
        /// The world map's name.
        field_name: Text as Utf8<u8, 0, 255>,
        /// The `index` of the place where the character is, if known.
        current_node_index: Option<u8>,
        /// The places to travel to.
        destinations: Vec<FieldMapDestination> as List<u8, 0, 255>,
        /// The `index` of the destination that was chosen, if any.
        selection: Option<u8>,
    } where rules::field_map_indexes;

    /// A place to travel to.
    struct FieldMapDestination {
        /// Its position in `destinations`, counted from 0.
        index: u8,
        /// Its horizontal position on the screen. The unit is not specified.
        screen_x: u16,
        /// Its vertical position on the screen. The unit is not specified.
        screen_y: u16,
        /// Its name, as the game shows it.
        name: Text as Utf8<u8, 0, 255>,
        /// A checksum from the game. What it covers is not specified.
        checksum: u16,
        /// The id of the map that it leads to.
        map_id: u16,
        /// The column of the tile that it leads to.
        map_x: u16,
        /// The row of that tile.
        map_y: u16,
    };
}

enumerations! {
    /// What happened to the world map.
    enum FieldMapChange: u8 {
        1 => Opened, 2 => Changed, 3 => SelectionSubmitted, 4 => Closed,
    };
}
