//! Attributes of launches and streams. All but one only tune a GPU's caches and queues.

use super::launch::{self, dim3};
use super::stream::{self, cudaStream_t};
use crate::c::{Address, ConstAddress, In, Out, c_alias, c_enum, c_struct, calls};
use crate::context::Context;
use crate::error::Result;

calls![cudaLaunchKernelExC, cudaStreamSetAttribute];

c_enum!(cudaLaunchAttributeID {
    cudaLaunchAttributeIgnore = 0,
    cudaLaunchAttributeAccessPolicyWindow = 1,
    cudaLaunchAttributeCooperative = 2,
    cudaLaunchAttributeProgrammaticStreamSerialization = 6,
    cudaLaunchAttributePriority = 8,
});

c_enum!(cudaAccessProperty {
    cudaAccessPropertyNormal = 0,
    cudaAccessPropertyStreaming = 1,
    cudaAccessPropertyPersisting = 2,
});

c_struct!(cudaAccessPolicyWindow {
    base_ptr: Address,
    num_bytes: usize,
    hitRatio: f32,
    hitProp: cudaAccessProperty,
    missProp: cudaAccessProperty,
});

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub(crate) struct cudaLaunchAttributeValue([i32; 16]);

c_alias!(
    cudaLaunchAttributeValue = "typedef union cudaLaunchAttributeValue {
    char pad[64];
    cudaAccessPolicyWindow accessPolicyWindow;
    int cooperative, programmaticStreamSerializationAllowed, priority;
} cudaLaunchAttributeValue, cudaStreamAttrValue;
#define cudaStreamAttrID cudaLaunchAttributeID
#define cudaStreamAttributeAccessPolicyWindow cudaLaunchAttributeAccessPolicyWindow",
    cudaAccessPolicyWindow
);

c_struct!(cudaLaunchAttribute { id: cudaLaunchAttributeID, val: cudaLaunchAttributeValue });

c_struct!(cudaLaunchConfig_t {
    gridDim: dim3,
    blockDim: dim3,
    dynamicSmemBytes: usize,
    stream: cudaStream_t,
    attrs: Out<cudaLaunchAttribute>,
    numAttrs: u32,
});

fn cudaLaunchKernelExC(
    cx: &Context,
    config: In<cudaLaunchConfig_t>,
    kernel: ConstAddress,
    arguments: Out<Address>,
) -> Result<()> {
    let config = config.get()?;
    let is_cooperative = |attribute: &cudaLaunchAttribute| {
        attribute.id == cudaLaunchAttributeID::cudaLaunchAttributeCooperative
            && attribute.val.0[0] != 0
    };
    let launch =
        match config.attrs.input().list(config.numAttrs as usize)?.iter().any(is_cooperative) {
            true => launch::cudaLaunchCooperativeKernel,
            false => launch::cudaLaunchKernel,
        };
    let cudaLaunchConfig_t { gridDim, blockDim, dynamicSmemBytes, stream, .. } = config;
    launch(cx, kernel, gridDim, blockDim, arguments, dynamicSmemBytes, stream)
}

fn cudaStreamSetAttribute(
    _: &Context,
    on: cudaStream_t,
    _: cudaLaunchAttributeID,
    _: In<cudaLaunchAttributeValue>,
) -> Result<()> {
    stream::check(on)
}
