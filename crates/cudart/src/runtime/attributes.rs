//! Attributes of launches and streams. None of those declared changes anything here.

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
struct cudaLaunchAttributeValue([u8; 64]);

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

/// A kernel that synchronises its grid is launched cooperatively without being asked.
fn cudaLaunchKernelExC(
    cx: &Context,
    config: In<cudaLaunchConfig_t>,
    kernel: ConstAddress,
    arguments: Out<Address>,
) -> Result<()> {
    let cudaLaunchConfig_t { gridDim, blockDim, dynamicSmemBytes, stream, .. } = config.get()?;
    launch::cudaLaunchKernel(cx, kernel, gridDim, blockDim, arguments, dynamicSmemBytes, stream)
}

fn cudaStreamSetAttribute(
    _: &Context,
    on: cudaStream_t,
    _: cudaLaunchAttributeID,
    _: In<cudaLaunchAttributeValue>,
) -> Result<()> {
    stream::check(on)
}
