package tornadonative.testkit.plans;

import static uk.ac.manchester.tornado.drivers.opencl.OCLCommandQueue.clEnqueueNDRangeKernel;
import static uk.ac.manchester.tornado.drivers.opencl.OCLCommandQueue.clFinish;
import static uk.ac.manchester.tornado.drivers.opencl.OCLCommandQueue.readArrayFromDevice;
import static uk.ac.manchester.tornado.drivers.opencl.OCLCommandQueue.readArrayFromDeviceOffHeap;
import static uk.ac.manchester.tornado.drivers.opencl.OCLCommandQueue.writeArrayToDevice;
import static uk.ac.manchester.tornado.drivers.opencl.OCLEvent.clGetEventInfo;
import static uk.ac.manchester.tornado.drivers.opencl.OCLEvent.clReleaseEvent;
import static uk.ac.manchester.tornado.drivers.opencl.OCLEvent.clWaitForEvents;

import java.nio.ByteBuffer;
import tornadonative.opencl.Bytes;
import tornadonative.opencl.Cl;
import tornadonative.opencl.Device;
import tornadonative.opencl.HostMemory;
import tornadonative.opencl.Session;
import uk.ac.manchester.tornado.drivers.opencl.OCLContext;
import uk.ac.manchester.tornado.drivers.opencl.exceptions.OCLException;

/** Plans that make the calls of TornadoVM's OpenCL backend. */
public final class OpenClPlans implements Plans {
    /** A kernel that only takes time. */
    public static final String SPIN = """
            kernel void spin(int rounds) {
                // NVIDIA's compiler drops a loop on a private variable, even a volatile one.
                volatile local uint sum;
                for (int round = 0; round < rounds; round++) {
                    sum += round;
                }
            }""";
    public static final String SOURCE = """
            kernel void add_block(__global long *_kernel_context, global int *data) {
                long step = _kernel_context[0];
                data[get_global_id(0)] += step;
            }
            """ + SPIN;

    private static final OCLContext NATIVES = new OCLContext();

    private final Session shared;
    private final int roundsPerMilli;
    private long program;

    public OpenClPlans(Device device) throws OCLException {
        roundsPerMilli = roundsPerMilli(device);
        shared = new Session(device);
    }

    /** About how many rounds of {@link #SPIN} take a millisecond. */
    public static int roundsPerMilli(Device device) {
        return device.isGpu() ? 30_000 : 600_000;
    }

    @Override
    public Plan<?, ?> open() {
        return new OpenClPlan();
    }

    @Override
    public void close() throws OCLException {
        shared.close();
    }

    private synchronized long program() throws OCLException {
        if (program == 0) {
            program = shared.program(SOURCE);
        }
        return program;
    }

    /** A queue with its own context block, and the session that releases both. */
    private record Lane(Session session, long queue, long block) {
    }

    private final class OpenClPlan implements Plan<Lane, Long> {
        private final Session own = shared.nested();
        private long kernel;
        private long spin;

        @Override
        public Arena arena(int size, boolean pinned) {
            HostMemory memory = own.hostMemory(size);
            return new Arena(memory.address(), memory.bytes());
        }

        @Override
        public long allocate(long size) throws OCLException {
            return NATIVES.createBuffer(shared.context(), Cl.MEM_READ_WRITE, size, 0).buffer();
        }

        @Override
        public void free(long buffer) throws OCLException {
            NATIVES.clReleaseMemObject(buffer);
        }

        @Override
        public Lane openQueue() throws OCLException {
            Session session = shared.nested();
            try {
                long block = session.buffer(BLOCK_BYTES);
                return new Lane(session, session.queue(), block);
            } catch (OCLException | RuntimeException failure) {
                session.close();
                throw failure;
            }
        }

        @Override
        public void closeQueue(Lane lane) throws OCLException {
            lane.session().close();
        }

        @Override
        public Long copy(Lane lane, Copy copy, Long after) throws OCLException {
            long queue = lane.queue();
            long from = copy.hostOffset();
            boolean blocks = copy.blocking();
            long at = copy.offset();
            long[] waits = waitList(after);
            if (copy.array() != null) {
                return copy.upload()
                        ? writeArrayToDevice(queue, copy.array(), from, blocks, at, copy.size(), copy.buffer(), waits)
                        : readArrayFromDevice(queue, copy.array(), from, blocks, at, copy.size(), copy.buffer(), waits);
            }
            long host = copy.address();
            return copy.upload()
                    ? writeArrayToDevice(queue, host, from, blocks, at, copy.size(), copy.buffer(), waits)
                    : readArrayFromDeviceOffHeap(queue, host, from, blocks, at, copy.size(), copy.buffer(), waits);
        }

        @Override
        public Long add(Lane lane, long buffer, int count, int amount, Long after) throws OCLException {
            if (kernel == 0) {
                kernel = own.kernel(program(), "add_block");
            }
            byte[] block = Bytes.ofLongs(amount, 0, 0);
            release(writeArrayToDevice(lane.queue(), block, 0, false, 0, BLOCK_BYTES, lane.block(), null));
            Session.setArguments(kernel, lane.block(), buffer);
            long[] global = {count};
            return clEnqueueNDRangeKernel(lane.queue(), kernel, 1, null, global, new long[] {1}, waitList(after));
        }

        @Override
        public long block(Lane lane) {
            return lane.block();
        }

        @Override
        public void stall(Lane lane, int millis) throws OCLException {
            if (spin == 0) {
                spin = own.kernel(program(), "spin");
            }
            Session.setArguments(spin, millis * roundsPerMilli);
            release(clEnqueueNDRangeKernel(lane.queue(), spin, 1, null, new long[] {1}, new long[] {1}, null));
        }

        @Override
        public void finish(Lane lane) throws OCLException {
            clFinish(lane.queue());
        }

        @Override
        public void await(Long event) throws OCLException {
            clWaitForEvents(new long[] {event});
        }

        @Override
        public boolean isComplete(Long event) throws OCLException {
            ByteBuffer answer = Bytes.allocate(Long.BYTES);
            clGetEventInfo(event, Cl.EVENT_COMMAND_EXECUTION_STATUS, answer.array());
            return answer.getInt() == Cl.COMPLETE;
        }

        @Override
        public void release(Long event) throws OCLException {
            clReleaseEvent(event);
        }

        @Override
        public void close() throws OCLException {
            own.close();
        }

        private static long[] waitList(Long event) {
            return event == null ? null : new long[] {1, event};
        }
    }
}
