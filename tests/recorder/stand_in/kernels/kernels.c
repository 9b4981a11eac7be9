/* MEX files with the habits of SLEP's, and none of their mathematics. Copied to each name. */
#include <string.h>

#include "mex.h"

void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[]) {
    if (!strcmp(mexFunctionName(), "invCov")) {
        mxGetPr(prhs[0])[0] += 1;
        mxGetPr(prhs[1])[0] += 2;
        return;
    }
    if (!strcmp(mexFunctionName(), "overlapping")) mxGetPr(prhs[7])[0] += 1;
    plhs[0] = mxDuplicateArray(prhs[0]);
    mxGetPr(plhs[0])[0] += 1;
    for (int k = 1; k < nlhs; k++) plhs[k] = mxCreateDoubleScalar(k + 1);
}
