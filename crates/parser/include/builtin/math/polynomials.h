// Written by tools/fit_polynomials.py. Change that, not this.
#pragma once

namespace __lib {

// e^x = 1 + x P(x), for x from -0.3467 to 0.3467
__device__ float exp_poly(float x) {  // error 9.2e-08
    return horner(x, 0x1.0fa64ap-7f, 0x1.573a26p-5f, 0x1.555a74p-3f, 0x1.fffdc6p-2f,
        0x1.fffff6p-1f);
}
__device__ double exp_poly(double x) {  // error 3.7e-18
    return horner(x, 0x1.ad9aa0aff1655p-26, 0x1.28ad6cf062b0dp-22, 0x1.71df0ff75d71bp-19,
        0x1.a0199a0109741p-16, 0x1.a01a01369954cp-13, 0x1.6c16c1843c124p-10, 0x1.1111111124b75p-7,
        0x1.5555555550798p-5, 0x1.555555555550bp-3, 0x1.000000000000ap-1, 0x1p+0);
}

// e^x = 1 + x + x^2 P(x), for x from -0.3467 to 0.3467
__device__ float expm1_poly(float x) {  // error 1.4e-08
    return horner(x, 0x1.6b9798p-10f, 0x1.122548p-7f, 0x1.5556f6p-5f, 0x1.5554b4p-3f,
        0x1.fffffep-2f);
}
__device__ double expm1_poly(double x) {  // error 2.8e-19
    return horner(x, 0x1.1f3517cd0a3adp-29, 0x1.af5d3ca54ee64p-26, 0x1.27e4fb7ab158dp-22,
        0x1.71ddf91b79852p-19, 0x1.a01a019cd7e87p-16, 0x1.a01a01afa6b05p-13, 0x1.6c16c16c16db5p-10,
        0x1.111111110f6f7p-7, 0x1.5555555555558p-5, 0x1.5555555555559p-3, 0x1p-1);
}

// 2^x = 1 + x P(x), for x from -0.5002 to 0.5002
__device__ float exp2_poly(float x) {  // error 9.4e-08
    return horner(x, 0x1.5bd55ap-10f, 0x1.3ce8bap-7f, 0x1.c6b6e2p-5f, 0x1.ebf9c2p-3f,
        0x1.62e42ap-1f);
}
__device__ double exp2_poly(double x) {  // error 4.1e-18
    return horner(x, 0x1.e827dcf232871p-32, 0x1.e6125fb8e9212p-28, 0x1.b525fabcbc0a7p-24,
        0x1.62bfcd5ec0128p-20, 0x1.ffcbfc0345ee9p-17, 0x1.4309130c3f5ep-13, 0x1.5d87fe78b1346p-10,
        0x1.3b2ab6fba1052p-7, 0x1.c6b08d704a0e2p-5, 0x1.ebfbdff82c59dp-3, 0x1.62e42fefa39efp-1);
}

// 2^x = 1 + x P(x), for x from -0.5002 to 0.5002
__device__ float pow_exp2_poly(float x) {  // error 3.0e-09
    return horner(x, 0x1.417a2ep-13f, 0x1.5f094ep-10f, 0x1.3b2dd2p-7f, 0x1.c6af7ap-5f,
        0x1.ebfbdcp-3f, 0x1.62e43p-1f);
}

// 10^x = 1 + x P(x), for x from -0.1506 to 0.1506
__device__ float exp10_poly(float x) {  // error 2.6e-09
    return horner(x, 0x1.a63dp-3f, 0x1.156a34p-1f, 0x1.2bd9fep+0f, 0x1.046f9cp+1f, 0x1.53524ap+1f,
        0x1.26bb1cp+1f);
}
__device__ double exp10_poly(double x) {  // error 4.3e-18
    return horner(x, 0x1.f85d647f3843ep-13, 0x1.2f6c09b0dcd42p-10, 0x1.489962592ce63p-8,
        0x1.4116664c7b9e5p-6, 0x1.16e4df1a4c18ep-4, 0x1.a7ed709c9bcc8p-3, 0x1.1429ffd210f24p-1,
        0x1.2bd7609fd665bp+0, 0x1.0470591de2b7bp+1, 0x1.53524c73cea6fp+1, 0x1.26bb1bbb55516p+1);
}

// r coth(r) / 2 = 1/2 + r^2 P(r^2), for x from 0 to 0.0301
__device__ float tanh_poly(float x) {  // error 2.2e-09
    return horner(x, -0x1.6aa376p-7f, 0x1.55551ep-3f);
}

// log(1 + x) = x + x^2 P(x), for x from -0.2929 to 0.4143
__device__ float log_poly(float x) {  // error 3.0e-08
    return horner(x, 0x1.65d8b4p-4f, -0x1.250178p-3f, 0x1.317e76p-3f, -0x1.535cb6p-3f,
        0x1.98d38ep-3f, -0x1.0004a6p-2f, 0x1.5556fp-2f, -0x1.fffffap-2f);
}

// log2(1 + x) = 3/2 x + x P(x), for x from -0.2929 to 0.4143
__device__ float log2_poly(float x) {  // error 2.7e-08
    return horner(x, 0x1.01486ap-3f, -0x1.a816c8p-3f, 0x1.b9c93p-3f, -0x1.e96e7p-3f, 0x1.26d45ap-2f,
        -0x1.715bbep-2f, 0x1.ec73cep-2f, -0x1.715472p-1f, -0x1.d5714ap-5f);
}

// 2 atanh(r) = 2 r + r^3 P(r^2), for x from 0 to 0.02944
__device__ double log_poly(double x) {  // error 1.2e-18
    return horner(x, 0x1.2f040a59fd8f6p-3, 0x1.39a1e136b774fp-3, 0x1.74663d3543687p-3,
        0x1.c71c521302baap-3, 0x1.24924941e2d21p-2, 0x1.999999997ff04p-2, 0x1.5555555555592p-1);
}

// 2 atanh(r) / log(2) = r P(r^2), for x from 0 to 0.02944
__device__ double pow_log2_poly(double x) {  // error 6.9e-10
    return horner(x, 0x1.ba1cb8641c958p-2, 0x1.2747069fb632ep-1, 0x1.ec70e642e2427p-1,
        0x1.7154764e6c5ep+1);
}

// 3 atanh(r) = 3 r + r^3 + r^5 P(r^2), for x from 0 to 0.02944
__device__ double pow_log_poly(double x) {  // error 1.1e-20
    return horner(x, 0x1.9563e51ea962ap-3, 0x1.973fe239cf0efp-3, 0x1.d8ae61e09dd3bp-3,
        0x1.1745af6b12d57p-2, 0x1.555555a20b321p-2, 0x1.b6db6db683c29p-2, 0x1.3333333333464p-1);
}

// sin(r) = r + r^3 P(r^2), for x from 0 to 0.618
__device__ float sin_poly(float x) {  // error 4.0e-09
    return horner(x, -0x1.9951eep-13f, 0x1.110774p-7f, -0x1.555546p-3f);
}
__device__ double sin_poly(double x) {  // error 3.7e-18
    return horner(x, 0x1.5d8b75bcd9e7bp-33, -0x1.ae5e4be88aaf5p-26, 0x1.71de35559b411p-19,
        -0x1.a01a019be9887p-13, 0x1.111111110f732p-7, -0x1.5555555555548p-3);
}

// cos(r) = 1 + r^2 P(r^2), for x from 0 to 0.618
__device__ float cos_poly(float x) {  // error 3.9e-08
    return horner(x, -0x1.6447ccp-10f, 0x1.553e5ep-5f, -0x1.ffffb2p-2f);
}
__device__ double cos_poly(double x) {  // error 5.8e-20
    return horner(x, -0x1.8fa5655077aa8p-37, 0x1.1ee9d9e532e81p-29, -0x1.27e4f7ef33d81p-22,
        0x1.a01a019c8ca6dp-16, -0x1.6c16c16c15006p-10, 0x1.555555555554bp-5, -0x1p-1);
}

// sin(pi r) = r P(r^2), for absolute error, for x from 0 to 0.25
__device__ float fast_sin_poly(float x) {  // error 7.6e-09
    return horner(x, 0x1.39125p-4f, -0x1.31fbf2p-1f, 0x1.466504p+1f, -0x1.4abba2p+2f,
        0x1.921fb4p+1f);
}

// cos(pi r) = 1 + r^2 P(r^2), for absolute error, for x from 0 to 0.25
__device__ float fast_cos_poly(float x) {  // error 5.4e-08
    return horner(x, 0x1.c2933ap-3f, -0x1.55020ap+0f, 0x1.03bd9ap+2f, -0x1.3bd3bp+2f);
}

// atan(r) = r + r^3 P(r^2), for x from 0 to 1
__device__ float atan_poly(float x) {  // error 1.7e-08
    return horner(x, 0x1.7ec994p-9f, -0x1.0c2714p-6f, 0x1.61f934p-5f, -0x1.35547ep-4f,
        0x1.b4e002p-4f, -0x1.230ab2p-3f, 0x1.9978eep-3f, -0x1.5554dcp-2f);
}
__device__ double atan_poly(double x) {  // error 2.8e-17
    return horner(x, -0x1.53e6d81a8f804p-16, 0x1.d3bbea4a5b04dp-13, -0x1.312a7c0ea4cf7p-10,
        0x1.f96ccb0b1a946p-9, -0x1.2cf74a118092bp-7, 0x1.162c0fa702694p-6, -0x1.a72664884bbd8p-6,
        0x1.1715b88ebd743p-5, -0x1.4f4508ee75f97p-5, 0x1.7ee3e8f2d1fb7p-5, -0x1.ad32b511e877bp-5,
        0x1.e17815acf9b54p-5, -0x1.11089cd8e5c91p-4, 0x1.3b12b2e287dbp-4, -0x1.745d02305ee11p-4,
        0x1.c71c709e0f5e8p-4, -0x1.2492491fa1e4cp-3, 0x1.9999999984106p-3, -0x1.555555555544cp-2);
}

// asin(r) = r + r^3 P(r^2), for x from 0 to 0.25
__device__ float asin_poly(float x) {  // error 4.9e-09
    return horner(x, 0x1.595d6p-5f, 0x1.8c3d7p-6f, 0x1.747bc4p-5f, 0x1.330204p-4f, 0x1.5555c8p-3f);
}
__device__ double asin_poly(double x) {  // error 1.5e-17
    return horner(x, 0x1.056bc7db6afp-5, -0x1.09ce53f9578c8p-6, 0x1.3ff18cfc01e1bp-6,
        0x1.abd3fa8985074p-8, 0x1.8ec27190dc303p-7, 0x1.c6fdd74432806p-7, 0x1.1c6be089825f1p-6,
        0x1.6e89f45333d3ep-6, 0x1.f1c72c38316ebp-6, 0x1.6db6db427c95ep-5, 0x1.333333336e7e5p-4,
        0x1.555555555539p-3);
}

// cbrt(1 + x) = P(x), roughly, for x from -0.2929 to 0.4143
__device__ double cbrt_poly(double x) {  // error 9.2e-06
    return horner(x, -0x1.358679c6341f1p-5, 0x1.0d73a75cf1b3bp-4, -0x1.c8e5f2e96e02p-4,
        0x1.5536eb3a46205p-2, 0x1.0000475fcb706p+0);
}

// erf(r) = w - 4/27 w^3 with w = r + r P(r^2), for x from 0 to 15.4
__device__ float erf_poly(float x) {  // error 4.0e-08
    return horner(x, 0x1.ac77a2p-34f, -0x1.0d02ecp-27f, 0x1.43da1ep-22f, -0x1.fb1496p-18f,
        0x1.221642p-13f, -0x1.f90e58p-10f, 0x1.4ed48ep-6f, -0x1.4e668cp-3f, 0x1.06eba2p-3f);
}

// The same with w = 2 r / sqrt(pi) + r^3 P(r^2), for x from 0 to 35.2
__device__ double erf_poly(double x) {  // error 6.5e-17
    return horner(x - 0x1.8p+3, -0x1.3e4a4a41d142ep-129, 0x1.2b9db5c0f3772p-122,
        -0x1.893e621d55a69p-117, 0x1.9e8a2e1550b89p-114, 0x1.f03f6593f8406p-108,
        -0x1.f6531f850c5a2p-103, 0x1.4dc5e80974074p-100, 0x1.0f4fef8bea022p-94,
        -0x1.92c1588e21c8dp-90, 0x1.fbba6ffd876cbp-87, -0x1.a70e63759e903p-85,
        -0x1.bb51cfb490fep-79, 0x1.43eb46d6474ddp-73, -0x1.e66204f787bacp-69, 0x1.a96c45cea7b7ap-65,
        -0x1.f9f78c4b5abc1p-63, -0x1.237bf49bcd6cbp-58, -0x1.115c8d007758fp-53,
        0x1.37af372c1000ep-46, -0x1.ec351d30f78aep-41, 0x1.126aa075f1dep-35, -0x1.f1f74eafaced2p-31,
        0x1.853441dfaa8c7p-26, -0x1.0e380d0423102p-21, 0x1.54820fa947588p-17,
        -0x1.8d0c3f466ee53p-13, 0x1.b64fe6a3ad222p-9, -0x1.daf0c04e37a12p-5);
}

// 1 / erfcx(r) = sqrt(pi) r + 1 + x P(x) with x = r / (r + 4), for x from 0 to 1
__device__ float erfc_poly(float x) {  // error 2.8e-08
    return horner(x - 0x1p-1f, 0x1.80922ap+1f, 0x1.e85aep-4f, -0x1.bbecfcp+1f, 0x1.a2b5dp+0f,
        0x1.f943b8p-1f, -0x1.df2712p+0f, 0x1.408a12p+0f, 0x1.76745ep-5f, -0x1.29208cp+0f,
        0x1.a7e766p+0f, -0x1.94be96p+0f);
}
__device__ double erfc_poly(double x) {  // error 8.7e-17
    return horner(x - 0x1p-1, 0x1.0844d475170c6p+4, -0x1.fb2022d049efdp+1, -0x1.01d047f08bb36p+5,
        0x1.0177a2bbb39fbp+4, 0x1.7c715af746e14p+4, -0x1.7372b3880bec3p+4, -0x1.6880c07d234dp+0,
        0x1.d3bad9ef70355p+3, -0x1.6acb903f6a293p+3, 0x1.e2ddf2e313da2p-2, 0x1.f69f03c4d3b7ep+2,
        -0x1.e8b700cf3369ep+2, 0x1.2dcf85de881d7p+0, 0x1.1e4a659556a97p+2, -0x1.38d876bb098d4p+2,
        0x1.44428d0dd0386p+0, 0x1.248b8e79cdf6bp+1, -0x1.82416f3f635b5p+1, 0x1.40cde3df58ab8p+0,
        0x1.d982838039848p-1, -0x1.d78897e5de0bap+0, 0x1.41866578098d8p+0, 0x1.6eef855a35497p-5,
        -0x1.2925feda1defap+0, 0x1.a7e7e2211cad9p+0, -0x1.94be91e6863a1p+0);
}

// erfinv(r) = r P(r^2), for x from 0 to 0.25
__device__ double erfinv_poly(double x) {  // error 4.3e-17
    return horner(x, 0x1.947f1ef9007cbp-6, 0x1.163ea82e696bbp-4, -0x1.efd289e75bf54p-6,
        0x1.a98515b6867a1p-5, 0x1.44d2c44c8248ep-6, 0x1.10bf442df69ccp-5, 0x1.28fd3cadea8acp-5,
        0x1.5f12e8b49869cp-5, 0x1.a7c5ffe06e0ebp-5, 0x1.0a13240f7dcebp-4, 0x1.62847c0614adcp-4,
        0x1.053c2c0b1b06p-3, 0x1.db29fb2fedebfp-3, 0x1.c5bf891b4ef6bp-1);
}

// erfcinv(exp(-1 / x^2)) = P(x) / x, roughly, for x from 0.036 to 1.202
__device__ double erfcinv_poly(double x) {  // error 7.6e-05
    return horner(x, -0x1.4b4e673a4c81cp-3, 0x1.82b34ecab9bap-1, -0x1.85f0d2a867c5dp+0,
        0x1.c22329add00c2p+0, -0x1.22b003cba28cbp+0, -0x1.d70420fa4ef36p-5, 0x1.0042413dc59b6p+0);
}

// lgamma(2 + x) = (1 - euler) x + x^2 P(x), for x from -0.5 to 0.5
__device__ double lgamma_poly(double x) {  // error 3.5e-17
    return horner(x, 0x1.2f6aa189d67e2p-22, -0x1.372fbb81f8f0ap-21, 0x1.ebc4d70391fbcp-21,
        -0x1.09335bad41b1ep-19, 0x1.265f12a66b639p-18, -0x1.3d46f46474fa1p-17,
        0x1.5805145e652dap-16, -0x1.78d9502fffedap-15, 0x1.a127ec118a0b9p-14,
        -0x1.d3fd67b1b6d76p-13, 0x1.0b36af0ff4507p-11, -0x1.38ac5c03a61abp-10, 0x1.7add6eaeba9afp-9,
        -0x1.e404fc21c86d8p-8, 0x1.51322ac7d7c1ap-6, -0x1.13e001a55759bp-4, 0x1.4a34cc4a60fa7p-2);
}

// lgamma(r) = (r - 1/2) log(r) - r + log(2 pi) / 2 + P(1 / r^2) / r, for x from 0 to 0.015625
__device__ double stirling_poly(double x) {  // error 2.2e-18
    return horner(x, -0x1.ac3e9aff8f133p-10, 0x1.b68cc2b981b82p-11, -0x1.380d070df9e29p-11,
        0x1.a019fa3474b71p-11, -0x1.6c16c16b2d29bp-9, 0x1.5555555555545p-4);
}

}  // namespace __lib
