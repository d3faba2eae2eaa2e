//! The macros that the model is written in.
//!
//! A field is `name: Type`, or `name: Type as Form`. After a declaration, `where rule` names a
//! check across its fields, made after their own, and `then normalize` a function to apply to each
//! value that is read.

/// The parts that the other macros share.
macro_rules! fields {
    (form) => { $crate::codec::Plain };
    (form $form:ty) => { $form };
    (read $from:ident, $name:expr, $type:ty $(as $form:ty)?) => {
        <$crate::codec::fields!(form $($form)?) as $crate::codec::Form<$type>>::read($from)
            .map_err(|error| error.within($name))?
    };
    (describe $page:ident, [$($meta:meta),*], $field:ident, $type:ty $(as $form:ty)?) => {
        $crate::model::reference::Field {
            name: stringify!($field),
            attributes: &[$(stringify!($meta)),*],
            value: <$type as $crate::model::reference::Described>::describe($page),
            form: concat!($(stringify!($form))?),
        }
    };
    (
        describe_record $name:ident $(<$item:ident>)?, [$($meta:meta),*],
        $([$($field_meta:meta),*] $field:ident: $type:ty $(as $form:ty)?,)+
    ) => {
        #[cfg(feature = "testing")]
        impl $(<$item: $crate::model::reference::Described>)? $crate::model::reference::Described
            for $name $(<$item>)?
        {
            const NAME: &str = stringify!($name);

            fn describe(page: &mut $crate::model::reference::Page) -> String {
                let name = [Self::NAME $(, $item::NAME)?].join(" of ");
                page.record(&name, &[$(stringify!($meta)),*], |page| vec![$(
                    $crate::codec::fields!(describe page, [$($field_meta),*], $field, $type $(as $form)?)
                ),+])
            }
        }
    };
    (write $to:ident, $name:expr, $value:expr, $type:ty $(as $form:ty)?) => {
        <$crate::codec::fields!(form $($form)?) as $crate::codec::Form<$type>>::write($value, $to)
            .map_err(|error| error.within($name))?
    };
}

/// Declares structs whose fields follow one another on the wire.
macro_rules! records {
    ($(
        $(#[$meta:meta])*
        struct $name:ident $(<$item:ident>)? {
            $($(#[$field_meta:meta])* $field:ident: $type:ty $(as $form:ty)?,)+
        } $(where $rule:path $(, then $normalize:path)?)?;
    )+) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct $name $(<$item>)? {$(
            $(#[$field_meta])*
            $(#[doc = ""] #[doc = concat!("On the wire, `", stringify!($form), "`.")])?
            pub $field: $type,
        )+}

        $crate::codec::fields!(describe_record $name $(<$item>)?, [$($meta),*], $(
            [$($field_meta),*] $field: $type $(as $form)?,
        )+);

        impl $(<$item: $crate::model::rules::Keyed>)? $crate::codec::Wire for $name $(<$item>)? {
            #[inline]
            fn read(from: &mut $crate::codec::Decoder<'_>) -> $crate::codec::Result<Self> {
                let _start = from.offset();
                let value = Self {$(
                    $field: $crate::codec::fields!(read from, stringify!($field), $type $(as $form)?),
                )+};
                $(
                    $crate::codec::enforce(_start, $rule(&value))?;
                    $(let value = $normalize(value);)?
                )?
                Ok(value)
            }

            fn write(&self, to: &mut $crate::codec::Encoder) -> $crate::codec::Result {
                let _start = to.offset();
                $($crate::codec::fields!(write to, stringify!($field), &self.$field, $type $(as $form)?);)+
                $($crate::codec::enforce(_start, $rule(self))?;)?
                Ok(())
            }
        }
    )+};
}

/// Declares a struct of optional fields: a nonzero mask byte, then the fields whose bits are set.
macro_rules! masked_record {
    (
        $(#[$meta:meta])*
        struct $name:ident $(<$item:ident>)? {
            $($(#[$field_meta:meta])* $bit:literal => $field:ident: $type:ty,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct $name $(<$item>)? {$(
            $(#[$field_meta])*
            #[doc = ""]
            #[doc = concat!("On the wire, present if bit ", $bit, " of the mask is set.")]
            #[serde(skip_serializing_if = "Option::is_none")]
            pub $field: Option<$type>,
        )+}

        $crate::codec::fields!(describe_record $name $(<$item>)?, [$($meta),*], $(
            [$($field_meta),*] $field: $type as Masked,
        )+);

        impl $(<$item: $crate::codec::Wire>)? $crate::codec::Wire for $name $(<$item>)? {
            fn read(from: &mut $crate::codec::Decoder<'_>) -> $crate::codec::Result<Self> {
                let mask = $crate::codec::fields!(read from, "mask", u8 as In<1, { 0 $(| 1 << $bit)+ }>);
                Ok(Self {$(
                    $field: match mask >> $bit & 1 {
                        0 => None,
                        _ => Some($crate::codec::fields!(read from, stringify!($field), $type)),
                    },
                )+})
            }

            fn write(&self, to: &mut $crate::codec::Encoder) -> $crate::codec::Result {
                let mask = 0 $(| u8::from(self.$field.is_some()) << $bit)+;
                $crate::codec::fields!(write to, "mask", &mask, u8 as NonZero);
                $(if let Some(value) = &self.$field {
                    $crate::codec::fields!(write to, stringify!($field), value, $type);
                })+
                Ok(())
            }
        }
    };
}

/// Declares enums that are a tag and then that variant's fields.
///
/// `since N` keeps a variant out of versions before 1.N. `shared TAG as Form { variants }` adds
/// variants that have one tag between them, and that the form reads and writes.
macro_rules! unions {
    ($(
        $(#[$meta:meta])*
        enum $name:ident {$(
            $(#[$variant_meta:meta])*
            $tag:literal => $variant:ident
            $(($record:ident: $record_type:ty))?
            $({ $($(#[$field_meta:meta])* $field:ident: $type:ty $(as $form:ty)?),+ $(,)? })?
            $(since $minor:literal)?,
        )+}
        $(shared $shared_tag:literal as $shared_form:ty { $($shared_variants:tt)+ })?
        $(where $rule:path)?;
    )+) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
        #[non_exhaustive]
        pub enum $name {$(
            $(#[$variant_meta])*
            #[doc = concat!("Tag ", $tag $(, ", since version 1.", $minor)?, ".")]
            $variant $(($record_type))? $({$(
                $(#[$field_meta])*
                $(#[doc = ""] #[doc = concat!("On the wire, `", stringify!($form), "`.")])?
                $field: $type,
            )+})?,
        )+ $($($shared_variants)+)?}

        #[cfg(feature = "testing")]
        impl $crate::model::reference::Described for $name {
            fn describe(page: &mut $crate::model::reference::Page) -> String {
                page.union(stringify!($name), &[$(stringify!($meta)),*], |_page| vec![
                    $($crate::model::reference::Variant {
                        name: stringify!($variant),
                        attributes: &[$(stringify!($variant_meta)),*],
                        since_minor: [$($minor)?].first().copied(),
                        record: [$(<$record_type as $crate::model::reference::Described>::describe(_page))?].into_iter().next(),
                        fields: vec![$($(
                            $crate::codec::fields!(describe _page, [$($field_meta),*], $field, $type $(as $form)?)
                        ),+)?],
                    },)+
                    $(<$shared_form>::variant(_page),)?
                ])
            }
        }

        impl $crate::codec::Union for $name {
            fn tag(&self) -> u8 {
                match self { $(Self::$variant { .. } => $tag,)+ $(_ => $shared_tag,)? }
            }

            #[inline]
            fn read_variant(tag: u8, start: usize, from: &mut $crate::codec::Decoder<'_>) -> $crate::codec::Result<Self> {
                let value = match tag {
                    $($tag $(if from.version.has($minor))? => Self::$variant
                        $(($crate::codec::fields!(read from, stringify!($variant), $record_type)))?
                        $({$($field: $crate::codec::fields!(
                            read from, concat!(stringify!($variant), ".", stringify!($field)), $type $(as $form)?
                        ),)+})?,
                    )+
                    $($shared_tag => <$shared_form as $crate::codec::Form<Self>>::read(from)?,)?
                    _ => return Err($crate::codec::unknown(start, stringify!($name), tag, from.version)),
                };
                $($crate::codec::enforce(start, $rule(&value))?;)?
                Ok(value)
            }

            fn write_variant(&self, _start: usize, to: &mut $crate::codec::Encoder) -> $crate::codec::Result {
                match self {$(
                    Self::$variant $(($record))? $({ $($field),+ })? => {
                        $(if !to.version.has($minor) {
                            return Err($crate::codec::unknown(_start, stringify!($name), $tag, to.version));
                        })?
                        $($crate::codec::fields!(write to, stringify!($variant), $record, $record_type);)?
                        $($($crate::codec::fields!(
                            write to, concat!(stringify!($variant), ".", stringify!($field)), $field, $type $(as $form)?
                        );)+)?
                    }
                )+ $(_ => <$shared_form as $crate::codec::Form<Self>>::write(self, to)?,)?}
                $($crate::codec::enforce(_start, $rule(self))?;)?
                Ok(())
            }
        }

        impl $crate::codec::Wire for $name {
            #[inline]
            fn read(from: &mut $crate::codec::Decoder<'_>) -> $crate::codec::Result<Self> {
                let start = from.offset();
                $crate::codec::Union::read_variant(from.reader.u8()?, start, from)
            }

            fn write(&self, to: &mut $crate::codec::Encoder) -> $crate::codec::Result {
                let start = to.offset();
                to.writer().u8($crate::codec::Union::tag(self));
                $crate::codec::Union::write_variant(self, start, to)
            }
        }
    )+};
}

/// Declares enums that are one number. With `or Other`, an unlisted number is kept, not refused.
macro_rules! enumerations {
    ($(
        $(#[$meta:meta])*
        enum $name:ident: $number:ident {
            $($(#[$variant_meta:meta])* $value:literal => $variant:ident,)+
        } $(or $other:ident)?;
    )+) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("Value ", $value, ".")] $(#[$variant_meta])* $variant,)+
            $(
                /// Any other value, which is written back unchanged.
                #[serde(untagged)]
                $other($number),
            )?
        }

        #[cfg(feature = "testing")]
        impl $crate::model::reference::Described for $name {
            fn describe(page: &mut $crate::model::reference::Page) -> String {
                let is_open = !concat!($(stringify!($other))?).is_empty();
                let names = [$(stringify!($variant)),+];
                page.enumeration(stringify!($name), &[$(stringify!($meta)),*], &names, is_open)
            }
        }

        impl $name {
            /// Its value on the wire.
            pub fn number(self) -> $number {
                match self { $(Self::$variant => $value,)+ $(Self::$other(number) => number,)? }
            }
        }

        impl $crate::codec::Wire for $name {
            #[inline]
            fn read(from: &mut $crate::codec::Decoder<'_>) -> $crate::codec::Result<Self> {
                let start = from.offset();
                let number = from.reader.$number()?;
                let named = match number { $($value => Some(Self::$variant),)+ _ => None };
                named $(.or(Some(Self::$other(number))))?
                    .ok_or_else(|| $crate::codec::unknown(start, stringify!($name), number, from.version))
            }

            fn write(&self, to: &mut $crate::codec::Encoder) -> $crate::codec::Result {
                to.writer().$number(self.number());
                Ok(())
            }
        }
    )+};
}

pub(crate) use {enumerations, fields, masked_record, records, unions};
