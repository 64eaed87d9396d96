package tornadonative.ptx;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tornadonative.testkit.Messages.assertThrowsMentioning;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuCtxCreate;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuCtxDestroy;
import static uk.ac.manchester.tornado.drivers.ptx.PTXDevice.cuDeviceGetAttribute;
import static uk.ac.manchester.tornado.drivers.ptx.PTXDevice.cuDeviceTotalMem;
import static uk.ac.manchester.tornado.drivers.ptx.PTXDevice.cuDriverGetVersion;
import static uk.ac.manchester.tornado.drivers.ptx.PTXDevice.cuMemGetInfo;
import static uk.ac.manchester.tornado.drivers.ptx.PTXEvent.cuEventElapsedTime;
import static uk.ac.manchester.tornado.drivers.ptx.PTXEvent.cuStreamWaitEvent;
import static uk.ac.manchester.tornado.drivers.ptx.PTXModule.cuOccupancyMaxPotentialBlockSize;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuGraphDestroy;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuGraphExecDestroy;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuGraphInstantiate;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuGraphLaunch;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuLaunchKernel;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuMemAllocHost;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuMemFreeHost;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuStreamBeginCapture;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuStreamEndCapture;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuStreamSynchronize;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.memcpyHostToHost;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayDtoH;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayDtoHAsync;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayHtoD;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayHtoDAsync;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tornadonative.counters.Library;
import tornadonative.testkit.ChildJvm;
import tornadonative.testkit.Settings;
import tornadonative.testkit.Tags;
import tornadonative.testkit.faults.FailureSweep;
import tornadonative.testkit.plans.Plan;
import tornadonative.testkit.plans.Plans;
import tornadonative.testkit.plans.PtxPlans;
import tornadonative.testkit.plans.Releases;
import uk.ac.manchester.tornado.runtime.common.TornadoOptions;

@Tag(Tags.ONCE)
class FailureSweepTest {
    private static final int OUT_OF_MEMORY = 2;
    private static final int UNKNOWN = 999;

    /** The first is final, as {@link SetUpTest} shows. The next three only look something up. */
    private static final Set<String> SPARED = Set.of("cuInit", "cuGetErrorName", "cuCtxGetCurrent",
            "cuPointerGetAttribute",
            // Only the CUDA C library calls this, and its own sweep fails it.
            "cuMemcpyDtoDAsync");

    private static ChildJvm jvm() {
        return FailureSweep.prepare(Driver.standInJvm());
    }

    @Test
    void aFailureOfAnyDriverCallLeaksNothingAndLeavesTheLibraryUsable() throws IOException {
        ChildJvm.Output fast = jvm().env(Settings.SUBMIT_THREAD, "on").run(() -> {
            Sweep sweep = new Sweep(OUT_OF_MEMORY);
            sweep.sweepAll();
            sweep.sweepSubmittingThread();
            sweep.conclude();
        });
        ChildJvm.Output plain = jvm().env(Settings.FAST_PATH, "off").run(() -> {
            Sweep sweep = new Sweep(UNKNOWN);
            sweep.sweepAll();
            sweep.conclude();
        });
        ChildJvm.Output observed = jvm().env(Settings.SUMMARY, "on").run(() -> {
            Sweep sweep = new Sweep(UNKNOWN);
            sweep.sweepOnePlan();
            sweep.conclude();
        });
        FailureSweep.assertEveryFunctionFailed("crates/cuda/src/driver/api.rs", SPARED, fast, plain, observed);
    }

    @Test
    void theDeviceIsDoneWithHostMemoryWhenAWaitThrows() {
        jvm().run(() -> {
            Rig rig = new Rig();
            long data = rig.data(7);
            OffHeap host = rig.pinned(Rig.BYTES);
            StandIn.failNext("cuStreamSynchronize", UNKNOWN);
            assertThrowsMentioning(IllegalStateException.class,
                    () -> writeArrayDtoH(data, Rig.BYTES, host.address(), 0, rig.stream), "cuStreamSynchronize");
            assertArrayEquals(Rig.filled(7), Rig.ints(host));
        });
    }

    private static final class Sweep extends FailureSweep {
        private final List<Gpu> gpus = Driver.gpus();
        private int newKernels;

        Sweep(int status) {
            super(Library.PTX, status);
        }

        void sweepAll() {
            sweep("queries and a refused launch", this::queries);
            sweep("two contexts", this::twoContexts);
            sweep("a staging ring and times", this::stagingRingAndTimes);
            sweep("a graph on two streams", this::graph);
            sweep("a new kernel, twice", this::newKernelTwice);
            sweepPlans();
        }

        @Override
        protected Plans newContext() {
            return new PtxPlans(gpus.get(0));
        }

        @Override
        protected long liveObjects() {
            return StandIn.live().values().stream().mapToLong(Long::longValue).sum();
        }

        /** A release begins by making its context current. NVIDIA's driver frees the object with that context. */
        @Override
        protected int mayLeave(String function) {
            return function.equals("cuCtxSetCurrent") ? 1 : 0;
        }

        private Session session(int gpu, Releases releases) {
            long context = cuCtxCreate(gpus.get(gpu).id());
            releases.add(() -> cuCtxDestroy(context));
            Session session = new Session(context);
            releases.add(session::close);
            return session;
        }

        private static byte[][] keep(Session session, byte[][] events) {
            session.onClose(() -> Session.destroy(events));
            return events;
        }

        private void queries(Releases releases) {
            assertEquals(gpus, Gpu.all());
            Gpu gpu = gpus.get(0);
            assertEquals("Stand-in GPU A", gpu.name());
            assertEquals(4, cuDeviceGetAttribute(gpu.id(), Gpu.MULTIPROCESSOR_COUNT));
            assertEquals(12_040, cuDriverGetVersion());
            gpu.watts();
            Session session = session(0, releases);
            assertTrue(cuMemGetInfo() <= cuDeviceTotalMem(gpu.id()));
            byte[] module = session.module(Session.resource("/kernels.ptx"));
            assertEquals(1024, cuOccupancyMaxPotentialBlockSize(module, "add_context"));
            byte[] stream = session.stream();
            assertThrows(RuntimeException.class, () ->
                    cuLaunchKernel(module, "small_blocks_only", 1, 1, 1, 65, 1, 1, 0, stream, Session.arguments(0)));
        }

        /** The kernel cache keeps the first, and since it has a variable, loads the second from that entry. */
        private void newKernelTwice(Releases releases) {
            Session session = session(0, releases);
            String variable = ".global .u32 count" + newKernels++ + ";";
            for (String name : List.of("first", "second")) {
                byte[] module = session.module(new Generated(name, variable).text());
                assertEquals(1024, cuOccupancyMaxPotentialBlockSize(module, name));
            }
        }

        private void twoContexts(Releases releases) {
            Session first = session(0, releases);
            Session second = session(1, releases);
            first.buffer(Rig.BYTES);
            second.buffer(Rig.BYTES);
        }

        private void stagingRingAndTimes(Releases releases) {
            Session session = session(0, releases);
            OffHeap source = session.pageable(Rig.BYTES);
            source.bytes().asIntBuffer().put(Rig.filled(7));
            long slot = cuMemAllocHost(Rig.BYTES);
            releases.add(() -> cuMemFreeHost(slot));
            memcpyHostToHost(slot, source.address(), Rig.BYTES);
            byte[] stream = session.stream();
            long data = session.buffer(Rig.BYTES);
            releases.add(() -> TornadoOptions.TORNADO_PROFILER = false);
            TornadoOptions.TORNADO_PROFILER = true;
            byte[][] upload = keep(session, writeArrayHtoDAsync(data, Rig.BYTES, slot, 0, stream));
            int[] found = new int[Rig.COUNT];
            keep(session, writeArrayDtoH(data, Rig.BYTES, found, 0, stream));
            assertArrayEquals(Rig.filled(7), found);
            assertTrue(cuEventElapsedTime(upload) >= 0);
        }

        private void graph(Releases releases) {
            Session session = session(0, releases);
            OffHeap host = session.pinned(Rig.BYTES);
            byte[] module = session.module(Session.resource("/kernels.ptx"));
            long block = session.buffer(Plan.BLOCK_BYTES);
            long data = session.buffer(Rig.BYTES);
            byte[] main = session.stream();
            byte[] side = session.stream();
            keep(session, writeArrayHtoD(block, Plan.BLOCK_BYTES, Session.arguments(3, 0, 0), 0, main));

            cuStreamBeginCapture(main, 0);
            byte[][] upload = keep(session, writeArrayHtoDAsync(data, Rig.BYTES, host.address(), 0, main));
            cuStreamWaitEvent(side, upload[1]);
            byte[][] launch = keep(session, cuLaunchKernel(
                    module, "add_context", 1, 1, 1, Rig.COUNT, 1, 1, 0, side, Session.arguments(block, data)));
            cuStreamWaitEvent(main, launch[1]);
            keep(session, writeArrayDtoHAsync(data, Rig.BYTES, host.address(), 0, main));
            byte[] graph = cuStreamEndCapture(main);
            session.onClose(() -> cuGraphDestroy(graph));
            byte[] executable = cuGraphInstantiate(graph);
            session.onClose(() -> cuGraphExecDestroy(executable));

            cuGraphLaunch(executable, main);
            cuGraphLaunch(executable, main);
            cuStreamSynchronize(main);
            assertArrayEquals(Rig.filled(6), Rig.ints(host));
        }
    }
}
