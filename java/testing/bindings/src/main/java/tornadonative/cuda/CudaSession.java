package tornadonative.cuda;

import static uk.ac.manchester.tornado.drivers.cuda.CUDACommandQueue.clReleaseCommandQueue;
import static uk.ac.manchester.tornado.drivers.cuda.CUDAContext.cuMemHostRegister;
import static uk.ac.manchester.tornado.drivers.cuda.CUDAContext.cuMemHostUnregister;
import static uk.ac.manchester.tornado.drivers.cuda.CUDAKernel.clReleaseKernel;
import static uk.ac.manchester.tornado.drivers.cuda.CUDAKernel.clSetKernelArg;
import static uk.ac.manchester.tornado.drivers.cuda.CUDAProgram.clBuildProgram;
import static uk.ac.manchester.tornado.drivers.cuda.CUDAProgram.clCreateKernel;
import static uk.ac.manchester.tornado.drivers.cuda.CUDAProgram.clReleaseProgram;

import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import tornadonative.opencl.Bytes;
import tornadonative.opencl.Cl;
import tornadonative.ptx.OffHeap;
import uk.ac.manchester.tornado.drivers.cuda.CUDAContext;
import uk.ac.manchester.tornado.drivers.cuda.CUDAPlatform;
import uk.ac.manchester.tornado.drivers.cuda.exceptions.CUDAException;

/** Makes the CUDA C backend's objects as TornadoVM does, and releases them, newest first, when it is closed. */
public class CudaSession implements AutoCloseable {
    public static final CUDAContext NATIVES = new CUDAContext();
    public static final int BLOCK_BYTES = 24;
    private static final int ATOMICS_BYTES = 128;

    public final CudaGpu gpu;
    public final long context;
    private final long constants;
    public final long atomics;
    private final Deque<Release> releases = new ArrayDeque<>();

    @FunctionalInterface
    public interface Release {
        void run() throws CUDAException;
    }

    /** A context block, and the pinned memory in which its contents are prepared. */
    public record Block(long buffer, OffHeap frame) {
    }

    /** With a context of its own, and the regions that all tasks there share. */
    public CudaSession(CudaGpu gpu) throws CUDAException {
        this.gpu = gpu;
        context = new CUDAPlatform().clCreateContext(gpu.platform(), new long[] {gpu.id()});
        onClose(() -> NATIVES.clReleaseContext(context));
        try {
            constants = buffer(Cl.MEM_READ_ONLY | Cl.MEM_ALLOC_HOST_PTR, Integer.BYTES);
            atomics = buffer(Cl.MEM_READ_WRITE | Cl.MEM_ALLOC_HOST_PTR, ATOMICS_BYTES);
        } catch (RuntimeException failure) {
            close();
            throw failure;
        }
    }

    /** In the context of {@code outer}. */
    public CudaSession(CudaSession outer) {
        gpu = outer.gpu;
        context = outer.context;
        constants = outer.constants;
        atomics = outer.atomics;
    }

    public final void onClose(Release release) {
        releases.push(release);
    }

    public long queue() throws CUDAException {
        long queue = NATIVES.clCreateCommandQueue(context, gpu.id(), 0);
        onClose(() -> clReleaseCommandQueue(queue));
        return queue;
    }

    public long buffer(long size) throws CUDAException {
        return buffer(Cl.MEM_READ_WRITE, size);
    }

    private long buffer(long flags, long size) throws CUDAException {
        long buffer = NATIVES.createBuffer(context, flags, size, 0).buffer();
        onClose(() -> NATIVES.clReleaseMemObject(buffer));
        return buffer;
    }

    public Block block() throws CUDAException {
        long buffer = buffer(Cl.MEM_READ_ONLY, BLOCK_BYTES);
        long frame = NATIVES.allocateOffHeapMemory(BLOCK_BYTES, 64);
        onClose(() -> NATIVES.freeOffHeapMemory(frame));
        var bytes = NATIVES.asByteBuffer(frame, BLOCK_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        return new Block(buffer, register(new OffHeap(frame, bytes)));
    }

    public OffHeap pageable(int size) {
        OffHeap memory = allocate(size);
        // Java frees it once nothing refers to it.
        onClose(memory::size);
        return memory;
    }

    public OffHeap pinned(int size) {
        return register(allocate(size));
    }

    protected OffHeap allocate(int size) {
        return OffHeap.allocate(size);
    }

    private OffHeap register(OffHeap memory) {
        cuMemHostRegister(context, memory.address(), memory.size());
        onClose(() -> cuMemHostUnregister(context, memory.address()));
        return memory;
    }

    /** Builds it. Whether that worked shows in its status. */
    public long program(String source) throws CUDAException {
        byte[] text = source.getBytes(StandardCharsets.UTF_8);
        long program = NATIVES.clCreateProgramWithSource(context, text, new long[] {text.length});
        onClose(() -> clReleaseProgram(program));
        clBuildProgram(program, new long[] {gpu.id()}, "");
        return program;
    }

    public long kernel(long program, String name) throws CUDAException {
        long kernel = clCreateKernel(program, name);
        onClose(() -> clReleaseKernel(kernel));
        return kernel;
    }

    /** Sets the four arguments that every task has, and then its {@code own}. */
    public void setArguments(long kernel, long block, long... own) throws CUDAException {
        setLongs(kernel, 0, block, constants);
        clSetKernelArg(kernel, 2, Long.BYTES, null);
        setLongs(kernel, 3, atomics);
        setLongs(kernel, 4, own);
    }

    public static void setLongs(long kernel, int firstIndex, long... values) throws CUDAException {
        for (int index = 0; index < values.length; index++) {
            clSetKernelArg(kernel, firstIndex + index, Long.BYTES, Bytes.ofLongs(values[index]));
        }
    }

    @Override
    public final void close() throws CUDAException {
        if (!releases.isEmpty()) {
            try {
                releases.pop().run();
            } finally {
                close();
            }
        }
    }
}
