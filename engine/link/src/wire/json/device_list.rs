//! The JSON form of a device list.

use super::field::{at_most, between};
use super::json_object;
use crate::wire::device_list::{DeviceInfo, DeviceList, DeviceObject, device_type};

/// An index set's mask has at most 255 bytes.
const LAST_SET_INDEX: u16 = 255 * 8 - 1;

json_object!(DeviceList = DeviceList::default(), {
    sparse extended,
    sparse machine_name,
    required devices: at_most(255),
});

json_object!(DeviceInfo = DeviceInfo { device_type: device_type::GAMEPAD, ..DeviceInfo::default() }, {
    always slot,
    required id,
    required name,
    always vendor_id,
    always product_id,
    always device_type,
    sparse axes,
    sparse buttons,
    sparse hats,
    sparse rumble,
    sparse trigger_rumble,
    sparse gyro,
    sparse accel,
    sparse touchpad,
    sparse haptic,
    sparse online,
    sparse accel_aux,
    sparse serial,
    sparse touchpad_fingers: at_most(255),
    sparse objects,
    sparse raw_buttons,
    sparse nfc_reader,
    sparse gyro_aux,
    sparse extra_axes,
    sparse touchpad_pressure,
    sparse touchpad_click,
    sparse gamepad_layout,
    sparse raw_axes,
    sparse supported_buttons: between(0, LAST_SET_INDEX),
    sparse supported_axes: between(0, LAST_SET_INDEX),
    sparse sdl_guid,
    sparse analog_key_order,
    sparse rest_mask,
    sparse ds3_identity,
    sparse cap_sense_mask,
    sparse voice_phrases,
    sparse link_type,
    sparse firmware,
    sparse revision,
});

json_object!(DeviceObject = DeviceObject::default(), {
    required name,
    always index,
    always offset,
    always type_flags,
    always guid,
});
