package tornadonative.cuda;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static tornadonative.cuda.Rig.BYTES;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.clFinish;
import static uk.ac.manchester.tornado.drivers.cuda.natives.NativeCommandQueue.mapOnDeviceMemoryNDRegion;

import org.junit.jupiter.api.Test;
import tornadonative.guard.patches.RunAhead;
import tornadonative.testkit.RunAheadCheck;
import tornadonative.testkit.plans.CudaPlans;
import tornadonative.testkit.plans.Plans;
import uk.ac.manchester.tornado.drivers.cuda.exceptions.CUDAException;

class RunAheadTest extends RunAheadCheck<Object, Object> {
    /** Its loads have fixed addresses, so the library can prove that it only reads x and y. */
    private static final String READER = """
            extern "C" __global__ void task_saxpy(long long *, char *, char *, int *, float *x, float *y, float *out) {
                out[0] = 2 * x[0] + y[0];
            }""";

    @Override
    protected Plans newContext() throws CUDAException {
        return new CudaPlans(Rig.gpu(0));
    }

    @Test
    void anotherQueuesKernelThatOnlyReadsSeesTheResult() throws Exception {
        try (CudaSession context = new CudaSession(Rig.gpu(0)); Rig rig = new Rig(context)) {
            long reader = rig.kernel(rig.program(READER), "task_saxpy");
            long other = rig.queue();
            long out = rig.buffer(BYTES);
            long result = filledAhead(rig, Float.floatToIntBits(2));
            rig.setArguments(reader, rig.block.buffer(), result, result, out);
            rig.launch(other, reader, 1);
            assertEquals(6, Float.intBitsToFloat(rig.read(other, out, 1)[0]));
        }
    }

    @Test
    void anotherQueueMapsTheResult() throws Exception {
        try (CudaSession context = new CudaSession(Rig.gpu(0)); Rig rig = new Rig(context)) {
            long other = rig.queue();
            long target = rig.buffer(BYTES);
            mapOnDeviceMemoryNDRegion(other, target, filledAhead(rig, 7), 1, Integer.BYTES, 0, BYTES, BYTES);
            assertEquals(7, rig.read(other, target, 1)[0]);
        }
    }

    /** A buffer that an execution has promised to fill. */
    private static long filledAhead(Rig rig, int value) throws Exception {
        long buffer = rig.data(0);
        RunAhead.during(true, () -> {
            rig.spin(rig.queue, 30);
            rig.upload(rig.queue, buffer, value, false);
            clFinish(rig.queue);
        });
        return buffer;
    }
}
