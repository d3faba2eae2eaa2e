//! Turns positions into distances, for pointers that report where they are, as those of virtual
//! machines and Remote Desktop do.

/// A position runs from 0 to this across the screen.
const SPAN: i64 = 65_536;

#[derive(Default)]
pub(super) struct AbsolutePointer {
    last_pixel: Option<[i64; 2]>,
}

impl AbsolutePointer {
    /// How many pixels it has moved since the last call.
    pub(super) fn move_to(&mut self, position: [i32; 2], screen_pixels: [i32; 2]) -> [i32; 2] {
        let pixel =
            [0, 1].map(|axis| i64::from(position[axis]) * i64::from(screen_pixels[axis]) / SPAN);
        let last = self.last_pixel.replace(pixel).unwrap_or(pixel);
        [0, 1].map(|axis| i32::try_from(pixel[axis] - last[axis]).unwrap_or(0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_position_is_no_movement_and_small_steps_add_up() {
        let mut pointer = AbsolutePointer::default();
        let steps = [[32_768, 32_768], [32_800, 0], [32_832, 0]];
        let moved = steps.map(|position| pointer.move_to(position, [1024, 768]));
        assert_eq!(moved, [[0, 0], [0, -384], [1, 0]]);
    }
}
