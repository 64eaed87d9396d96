package tornadonative.cuda;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.clEnqueueNDRangeKernel;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.cuGraphDestroy;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.cuGraphExecDestroy;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.cuGraphInstantiate;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.cuStreamBeginCapture;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.cuStreamEndCapture;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.cuStreamIsCapturing;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.nativeEnableTiming;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.readArrayFromDevice;
import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.writeArrayToDevice;
import static uk.ac.manchester.tornado.drivers.cuda.CUDAEvent.clReleaseEvent;

import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import tornadonative.ptx.Driver;
import tornadonative.ptx.OffHeap;
import tornadonative.testkit.ScenarioRunner;
import tornadonative.testkit.plans.CudaPlans;
import uk.ac.manchester.tornado.drivers.cuda.exceptions.CUDAException;

/** What an execution plan has: a queue, the test kernels, and a context block. */
final class Rig extends CudaSession {
    /** The ints in a data buffer, and the threads of a launch on one. */
    static final int COUNT = 64;
    static final int BYTES = COUNT * Integer.BYTES;

    private static CudaSession shared;

    final long queue = queue();
    final long program = program(CudaPlans.SOURCE);
    final Block block = block();
    private final long add = kernel(program, "task_add_context");

    /** In a context that tests share, because a real one is slow to make. */
    Rig() throws CUDAException {
        this(sharedContext());
    }

    Rig(CudaSession context) throws CUDAException {
        super(context);
        nativeEnableTiming(false);
    }

    @Override
    protected OffHeap allocate(int size) {
        return OffHeap.allocateApart(size);
    }

    static CudaGpu gpu(int index) {
        Driver.choose();
        return CudaGpu.all().get(index);
    }

    private static synchronized CudaSession sharedContext() throws CUDAException {
        if (shared == null) {
            shared = new CudaSession(gpu(0));
            // A leak checker would report what an open context holds. A scenario may have a shutdown hook of its own
            // that still needs the context, and hooks run side by side.
            if (!ScenarioRunner.isChildJvm()) {
                Runtime.getRuntime().addShutdownHook(new Thread(() -> assertDoesNotThrow(shared::close)));
            }
        }
        return shared;
    }

    static int[] filled(int value) {
        int[] values = new int[COUNT];
        Arrays.fill(values, value);
        return values;
    }

    static <T> T onAnotherThread(Callable<T> work) throws Exception {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task.get();
    }

    /** Releases the event when the rig is closed. */
    long keep(long event) {
        onClose(() -> clReleaseEvent(event));
        return event;
    }

    /** A buffer whose every int is {@code value}. */
    long data(int value) throws CUDAException {
        long buffer = buffer(BYTES);
        upload(queue, buffer, value, true);
        return buffer;
    }

    long upload(long on, long buffer, int value, boolean blocking) throws CUDAException {
        return keep(writeArrayToDevice(on, filled(value), 0, blocking, 0, BYTES, buffer, null));
    }

    int[] read(long on, long buffer, int count) throws CUDAException {
        int[] values = new int[count];
        keep(readArrayFromDevice(on, values, 0, true, 0, (long) count * Integer.BYTES, buffer, null));
        return values;
    }

    void assertFilled(int expected, long buffer) throws CUDAException {
        assertArrayEquals(filled(expected), read(queue, buffer, COUNT));
    }

    /** One task, as TornadoVM runs it. In a capture it prepares the context block but does not upload it. */
    long add(long on, long data, int amount) throws CUDAException {
        block.frame().bytes().putLong(0, amount);
        if (!cuStreamIsCapturing(on)) {
            keep(writeArrayToDevice(on, block.frame().address(), 0, false, 0, BLOCK_BYTES, block.buffer(), null));
        }
        return addBlock(on, data);
    }

    long addBlock(long on, long data) throws CUDAException {
        setArguments(add, block.buffer(), data);
        return launch(on, add, COUNT);
    }

    long task(String name, long... own) throws CUDAException {
        long kernel = kernel(program, "task_" + name);
        setArguments(kernel, block.buffer(), own);
        return kernel;
    }

    long launch(long on, long kernel, long threads) throws CUDAException {
        return keep(clEnqueueNDRangeKernel(on, kernel, 1, null, new long[] {threads}, null, null));
    }

    long spin(long on, int millis) throws CUDAException {
        return launch(on, task("spin", millis), 1);
    }

    /** The graph of what {@code work} puts on the queue. */
    long graph(long on, Release work) throws CUDAException {
        assertEquals(0, cuStreamBeginCapture(on, 0));
        work.run();
        long graph = cuStreamEndCapture(on);
        onClose(() -> cuGraphDestroy(graph));
        return graph;
    }

    long capture(long on, Release work) throws CUDAException {
        long executable = cuGraphInstantiate(graph(on, work));
        onClose(() -> cuGraphExecDestroy(executable));
        return executable;
    }
}
