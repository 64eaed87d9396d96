package tornadonative.ptx;

import static tornadonative.ptx.Session.CONTEXT_BLOCK_BYTES;
import static tornadonative.testkit.Messages.assertThrowsMentioning;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemAlloc;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemFree;
import static uk.ac.manchester.tornado.drivers.ptx.PTXEvent.cuEventQuery;
import static uk.ac.manchester.tornado.drivers.ptx.PTXEvent.cuStreamWaitEvent;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuLaunchKernel;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuStreamSynchronize;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayDtoH;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayDtoHAsync;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayHtoD;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayHtoDAsync;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tornadonative.testkit.Tags;
import tornadonative.testkit.sequence.Plan;
import tornadonative.testkit.sequence.RandomSequenceCheck;

class RandomSequenceTest extends RandomSequenceCheck {
    @Override
    protected Plan<?, ?> open() {
        return new PtxPlan();
    }

    @Test
    @Tag(Tags.ONCE)
    void aLostWaitBetweenStreamsIsCaught() {
        Driver.standInJvm().run(() ->
                assertThrowsMentioning(AssertionError.class, () -> run(ForgetfulPlan::new, 1), "the first wrong int"));
    }

    private static final class ForgetfulPlan extends PtxPlan {
        @Override
        void follow(Lane lane, byte[][] event) {
        }
    }

    /** A stream with its own context block, and the session that releases both. */
    private record Lane(Session session, byte[] stream, long block) {
    }

    private static class PtxPlan implements Plan<Lane, byte[][]> {
        private final Rig rig = new Rig();

        @Override
        public Arena arena(int size, boolean pinned) {
            OffHeap memory = pinned ? rig.pinned(size) : rig.pageable(size);
            return new Arena(memory.address(), memory.bytes());
        }

        @Override
        public long allocate(long size) {
            return cuMemAlloc(rig.context(), size);
        }

        @Override
        public void free(long buffer) {
            cuMemFree(rig.context(), buffer);
        }

        @Override
        public Lane openQueue() {
            Session session = new Session(rig.context());
            return new Lane(session, session.stream(), session.buffer(CONTEXT_BLOCK_BYTES));
        }

        @Override
        public void closeQueue(Lane lane) {
            lane.session().close();
        }

        @Override
        public byte[][] copy(Lane lane, Copy copy, byte[][] after) {
            follow(lane, after);
            long device = copy.buffer() + copy.offset();
            long size = copy.size();
            long from = copy.hostOffset();
            int[] array = copy.array();
            byte[] stream = lane.stream();
            if (array != null && copy.upload()) {
                return copy.blocking() ? writeArrayHtoD(device, size, array, from, stream)
                        : writeArrayHtoDAsync(device, size, array, from, stream);
            } else if (array != null) {
                return copy.blocking() ? writeArrayDtoH(device, size, array, from, stream)
                        : writeArrayDtoHAsync(device, size, array, from, stream);
            } else if (copy.upload()) {
                return copy.blocking() ? writeArrayHtoD(device, size, copy.address(), from, stream)
                        : writeArrayHtoDAsync(device, size, copy.address(), from, stream);
            }
            return copy.blocking() ? writeArrayDtoH(device, size, copy.address(), from, stream)
                    : writeArrayDtoHAsync(device, size, copy.address(), from, stream);
        }

        @Override
        public byte[][] add(Lane lane, long buffer, int count, int amount, byte[][] after) {
            follow(lane, after);
            byte[] block = Session.arguments(amount, 0, 0);
            release(writeArrayHtoDAsync(lane.block(), CONTEXT_BLOCK_BYTES, block, 0, lane.stream()));
            return cuLaunchKernel(rig.module, "add_context", 1, 1, 1, count, 1, 1, 0, lane.stream(),
                    Session.arguments(lane.block(), buffer));
        }

        void follow(Lane lane, byte[][] event) {
            if (event != null) {
                cuStreamWaitEvent(lane.stream(), event[1]);
            }
        }

        @Override
        public void finish(Lane lane) {
            cuStreamSynchronize(lane.stream());
        }

        @Override
        public void await(byte[][] event) {
            Rig.waitFor(event);
        }

        @Override
        public boolean isComplete(byte[][] event) {
            return cuEventQuery(event[1]) != Rig.NOT_READY;
        }

        @Override
        public void release(byte[][] event) {
            Session.destroy(event);
        }

        @Override
        public void close() {
            rig.close();
        }
    }
}
