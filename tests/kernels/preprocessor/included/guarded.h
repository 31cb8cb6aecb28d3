#ifndef GUARDED_H
#define GUARDED_H
const int SCALE = 3;
#endif
