// From the stub of libcuda in each toolkit. Those of 12.3, 12.5 and 12.7 were not read, so a
// function of theirs stands under the next release.
#include "inspect/gpus/driver_functions.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::gpus {

uint32_t firstCudaWith(llvm::StringRef function) {
  // clang-format off
  static constexpr auto kNewFunctions = std::to_array<std::pair<uint32_t, llvm::StringLiteral>>({
    {121,
     "cuCoredumpGetAttribute cuCoredumpGetAttributeGlobal cuCoredumpSetAttribute "
     "cuCoredumpSetAttributeGlobal cuCtxSetFlags cuMulticastAddDevice cuMulticastBindAddr "
     "cuMulticastBindMem cuMulticastCreate cuMulticastGetGranularity cuMulticastUnbind"},
    {122,
     "cuGraphAddNode cuGraphExecNodeSetParams cuGraphNodeSetParams cuMemAdvise_v2 "
     "cuMemPrefetchAsync_v2 cuMemPrefetchAsync_v2_ptsz"},
    {124,
     "cuCtxFromGreenCtx cuCtxGetDevResource cuDevResourceGenerateDesc "
     "cuDevSmResourceSplitByCount cuDeviceGetDevResource cuDeviceRegisterAsyncNotification "
     "cuDeviceUnregisterAsyncNotification cuFuncGetName cuFuncGetParamInfo cuFuncIsLoaded "
     "cuFuncLoad cuGraphAddDependencies_v2 cuGraphAddNode_v2 cuGraphConditionalHandleCreate "
     "cuGraphGetEdges_v2 cuGraphNodeGetDependencies_v2 cuGraphNodeGetDependentNodes_v2 "
     "cuGraphRemoveDependencies_v2 cuGreenCtxCreate cuGreenCtxDestroy cuGreenCtxGetDevResource "
     "cuGreenCtxRecordEvent cuGreenCtxWaitEvent cuKernelGetName cuKernelGetParamInfo "
     "cuLibraryEnumerateKernels cuLibraryGetKernelCount cuModuleEnumerateFunctions "
     "cuModuleGetFunctionCount cuStreamBeginCaptureToGraph cuStreamBeginCaptureToGraph_ptsz "
     "cuStreamGetCaptureInfo_v3 cuStreamGetCaptureInfo_v3_ptsz cuStreamGetGreenCtx "
     "cuStreamUpdateCaptureDependencies_v2 cuStreamUpdateCaptureDependencies_v2_ptsz"},
    {126,
     "cuCtxCreate_v4 cuCtxRecordEvent cuCtxWaitEvent cuGreenCtxStreamCreate cuKernelGetLibrary "
     "cuStreamGetCtx_v2 cuStreamGetCtx_v2_ptsz"},
    {128,
     "cuCheckpointProcessCheckpoint cuCheckpointProcessGetRestoreThreadId "
     "cuCheckpointProcessGetState cuCheckpointProcessLock cuCheckpointProcessRestore "
     "cuCheckpointProcessUnlock cuEventElapsedTime_v2 cuMemBatchDecompressAsync "
     "cuMemBatchDecompressAsync_ptsz cuMemcpy3DBatchAsync cuMemcpy3DBatchAsync_ptsz "
     "cuMemcpyBatchAsync cuMemcpyBatchAsync_ptsz cuStreamGetDevice cuStreamGetDevice_ptsz "
     "cuTensorMapEncodeIm2colWide"},
    {129,
     "cuLogsCurrent cuLogsDumpToFile cuLogsDumpToMemory cuLogsRegisterCallback "
     "cuLogsUnregisterCallback"},
    {130,
     "cuCtxGetDevice_v2 cuCtxSynchronize_v2 cuDeviceGetHostAtomicCapabilities "
     "cuDeviceGetP2PAtomicCapabilities cuGreenCtxGetId cuMemDiscardAndPrefetchBatchAsync "
     "cuMemDiscardAndPrefetchBatchAsync_ptsz cuMemDiscardBatchAsync cuMemDiscardBatchAsync_ptsz "
     "cuMemGetDefaultMemPool cuMemGetMemPool cuMemPrefetchBatchAsync "
     "cuMemPrefetchBatchAsync_ptsz cuMemSetMemPool cuMemcpy3DBatchAsync_v2 "
     "cuMemcpy3DBatchAsync_v2_ptsz cuMemcpyBatchAsync_v2 cuMemcpyBatchAsync_v2_ptsz"},
    {131,
     "cuDevSmResourceSplit cuDriverGetGpuCodeIsaVersion cuGraphExecGetId cuGraphGetId "
     "cuGraphNodeGetContainingGraph cuGraphNodeGetLocalId cuGraphNodeGetToolsId "
     "cuMulticastBindAddr_v2 cuMulticastBindMem_v2 cuStreamGetDevResource "
     "cuStreamGetDevResource_ptsz cudbgPreInit cudbgReportAttachProcedureFinished"},
    {132,
     "cuCoredumpDeregisterCompleteCallback cuCoredumpDeregisterStartCallback "
     "cuCoredumpRegisterCompleteCallback cuCoredumpRegisterStartCallback cuFuncGetParamCount "
     "cuGraphNodeGetParams cuKernelGetParamCount cuLaunchHostFunc_v2 cuLaunchHostFunc_v2_ptsz "
     "cuMemcpy3DWithAttributesAsync cuMemcpy3DWithAttributesAsync_ptsz "
     "cuMemcpyWithAttributesAsync cuMemcpyWithAttributesAsync_ptsz cuStreamBeginCaptureToCig "
     "cuStreamBeginCaptureToCig_ptsz cuStreamEndCaptureToCig cuStreamEndCaptureToCig_ptsz"},
  });
  // clang-format on
  for (const auto &[release, names] : kNewFunctions)
    if (llvm::is_contained(llvm::split(names, ' '), function))
      return release;
  return 0;
}

} // namespace kernlink::gpus
