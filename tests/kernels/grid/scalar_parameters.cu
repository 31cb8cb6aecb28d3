// Parameters of every arithmetic type arrive intact, whatever padding lies between them.
// launch: --grid 1 --block 1 a=-5 b=-9007199254740993 c=65535 d=0.1 e=200 f=2.5 g=4000000000
//   whole=zeros:5 real=zeros:2
// expect: whole=[-5, -9007199254740993, 65535, 200, 4000000000]
// expect: real=[0.1, 2.5]
__global__ void echo(signed char a, long long b, unsigned short c, double d, unsigned char e,
                     float f, unsigned g, long long* whole, double* real) {
    whole[0] = a, whole[1] = b, whole[2] = c, whole[3] = e, whole[4] = g;
    real[0] = d, real[1] = f;
}
