package tornadonative.opencl;

import static uk.ac.manchester.tornado.drivers.opencl.OCLCommandQueue.clFinish;
import static uk.ac.manchester.tornado.drivers.opencl.OCLCommandQueue.clReleaseCommandQueue;
import static uk.ac.manchester.tornado.drivers.opencl.OCLCommandQueue.readArrayFromDevice;
import static uk.ac.manchester.tornado.drivers.opencl.OCLCommandQueue.readArrayFromDeviceOffHeap;
import static uk.ac.manchester.tornado.drivers.opencl.OCLCommandQueue.writeArrayToDevice;
import static uk.ac.manchester.tornado.drivers.opencl.OCLEvent.clReleaseEvent;
import static uk.ac.manchester.tornado.drivers.opencl.OCLEvent.clWaitForEvents;

import tornadonative.testkit.sequence.Plan;
import tornadonative.testkit.sequence.RandomSequenceCheck;
import uk.ac.manchester.tornado.drivers.opencl.OCLContext;
import uk.ac.manchester.tornado.drivers.opencl.exceptions.OCLException;

class RandomSequenceTest extends RandomSequenceCheck {
    private static final OCLContext NATIVES = new OCLContext();
    private static final int BLOCK_BYTES = 24;

    @Override
    protected synchronized Plan<?, ?> open() throws OCLException {
        return new OpenClPlan();
    }

    /** A queue with its own context block. */
    private record Lane(long queue, long block) {
    }

    private static final class OpenClPlan implements Plan<Lane, Long> {
        private final Rig rig = new Rig();
        private final long context = rig.session.context();
        private final long add = rig.kernel("add_block");

        OpenClPlan() throws OCLException {
        }

        @Override
        public Arena arena(int size, boolean pinned) {
            HostMemory memory = rig.session.hostMemory(size);
            return new Arena(memory.address(), memory.bytes());
        }

        @Override
        public long allocate(long size) throws OCLException {
            return NATIVES.createBuffer(context, Cl.MEM_READ_WRITE, size, 0).buffer();
        }

        @Override
        public void free(long buffer) throws OCLException {
            NATIVES.clReleaseMemObject(buffer);
        }

        @Override
        public Lane openQueue() throws OCLException {
            long queue = NATIVES.clCreateCommandQueue(context, rig.session.device().id(), Cl.QUEUE_PROFILING_ENABLE);
            return new Lane(queue, allocate(BLOCK_BYTES));
        }

        @Override
        public void closeQueue(Lane lane) throws OCLException {
            clReleaseCommandQueue(lane.queue());
            free(lane.block());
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
            byte[] block = Bytes.ofLongs(amount, 0, 0);
            release(writeArrayToDevice(lane.queue(), block, 0, false, 0, BLOCK_BYTES, lane.block(), Rig.NO_WAITS));
            Session.setArguments(add, lane.block(), buffer);
            return Rig.launchAfter(waitList(after), lane.queue(), add, count);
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
            return Rig.status(event) == Cl.COMPLETE;
        }

        @Override
        public void release(Long event) throws OCLException {
            clReleaseEvent(event);
        }

        @Override
        public void close() throws OCLException {
            rig.close();
        }

        private static long[] waitList(Long event) {
            return event == null ? Rig.NO_WAITS : Rig.waitList(event);
        }
    }
}
