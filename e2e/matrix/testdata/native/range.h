struct range {
  int low, high;
};

#ifdef __cplusplus
extern "C"
#endif
struct range range_around(int middle, int radius);
