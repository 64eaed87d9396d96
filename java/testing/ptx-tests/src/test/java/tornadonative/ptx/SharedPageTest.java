package tornadonative.ptx;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemHostRegister;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemHostUnregister;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuGraphLaunch;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.cuStreamSynchronize;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayDtoHAsync;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayHtoDAsync;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The driver pins a page once for all its arrays, so a freed array can pass an old page on to a new neighbour. */
class SharedPageTest {
    /** A multiple of every usual page size. */
    private static final int PAGE = 64 << 10;
    /** Enough for a range that is in doubt to be pinned anew. */
    private static final int EXECUTIONS = 4;

    /** Two pages, on which the test places arrays as an allocator would. */
    private record Heap(Rig rig, OffHeap memory, int start) {
        static Heap of(Rig rig) {
            OffHeap memory = rig.pageable(3 * PAGE);
            return new Heap(rig, memory, (int) (-memory.address() & PAGE - 1));
        }

        Array unregisteredAt(int offset) {
            var bytes = memory.bytes().slice(start + offset, Rig.BYTES).order(memory.bytes().order());
            return new Array(rig, new OffHeap(memory.address() + start + offset, bytes), rig.buffer(Rig.BYTES));
        }

        Array at(int offset) {
            Array array = unregisteredAt(offset);
            cuMemHostRegister(rig.context(), array.host.address(), Rig.BYTES);
            rig.onClose(() -> cuMemHostUnregister(rig.context(), array.host.address()));
            return array;
        }

        /** As when Java has freed every array, and the C library has given the memory back. */
        void trim() {
            assertEquals(0, StandIn.replacePages(memory.address() + start, 2 * PAGE));
        }
    }

    private record Array(Rig rig, OffHeap host, long data) {
        void addOne() {
            rig.keep(writeArrayHtoDAsync(data, Rig.BYTES, host.address(), 0, rig.stream));
            rig.add(rig.stream, data, 1);
            rig.keep(writeArrayDtoHAsync(data, Rig.BYTES, host.address(), 0, rig.stream));
        }

        /** Gives what replays the capture. */
        Runnable captured() {
            byte[] graph = rig.capture(rig.stream, this::addOne);
            return () -> cuGraphLaunch(graph, rig.stream);
        }

        void assertAddedTo(Runnable execution) {
            for (int value = 1; value <= EXECUTIONS; value++) {
                host.bytes().asIntBuffer().put(Rig.filled(10 * value));
                execution.run();
                cuStreamSynchronize(rig.stream);
                assertArrayEquals(Rig.filled(10 * value + 1), Rig.ints(host));
            }
        }

        void assertWorks(boolean asGraph) {
            assertAddedTo(asGraph ? captured() : this::addOne);
        }
    }

    @ParameterizedTest(name = "freed at {0} and {1}, new at {2}, in graphs: {3}")
    @CsvSource({"0, 512, 1024, false", "512, 1024, 0, false", "0, 512, 512, false", "0, 512, 128, false",
        "65024, 66048, 65408, false", "0, 512, 1024, true", "0, 512, 512, true", "0, 512, 128, true"})
    void aNewArrayOnThePageOfFreedOnesIsTheOneCopied(int first, int second, int offset, boolean asGraph) {
        try (Rig rig = new Rig()) {
            Heap heap = Heap.of(rig);
            List.of(heap.at(first), heap.at(second)).forEach(array -> array.assertWorks(asGraph));
            heap.trim();
            heap.at(offset).assertWorks(asGraph);
        }
    }

    @Test
    void likewiseAnObjectsFieldWhichTornadoVmNeverRegisters() {
        try (Rig rig = new Rig()) {
            Heap heap = Heap.of(rig);
            List.of(heap.at(0), heap.at(512)).forEach(array -> array.assertWorks(false));
            heap.trim();
            heap.unregisteredAt(512).assertWorks(false);
        }
    }

    @ParameterizedTest(name = "in a graph: {0}")
    @ValueSource(booleans = {false, true})
    void aLivingNeighbourGoesOnWorking(boolean asGraph) {
        try (Rig rig = new Rig()) {
            Heap heap = Heap.of(rig);
            Array living = heap.at(0);
            Runnable execution = asGraph ? living.captured() : living::addOne;
            living.assertAddedTo(execution);
            heap.at(512).assertWorks(asGraph);
            living.assertAddedTo(execution);
        }
    }

    @Test
    void aNeighbourMayArriveDuringACaptureOrACopy() {
        try (Rig rig = new Rig()) {
            Heap heap = Heap.of(rig);
            Array first = heap.at(0);
            byte[] graph = rig.capture(rig.stream, () -> {
                first.addOne();
                heap.at(512).addOne();
            });
            first.assertAddedTo(() -> cuGraphLaunch(graph, rig.stream));

            var offsets = IntStream.iterate(1024, offset -> offset + 512).iterator();
            first.assertAddedTo(() -> {
                rig.spin(rig.stream, 5);
                first.addOne();
                heap.at(offsets.nextInt()).addOne();
            });
        }
    }

    @Test
    void theArraysOfOnePlanArePinnedOnceEach() throws Throwable {
        assumeTrue(Driver.IS_FAST, "without the fast path, no pinning is postponed");
        Driver.onStandIn(() -> {
            try (Rig rig = new Rig()) {
                Heap heap = Heap.of(rig);
                long before = rig.pinsSoFar();
                List<Array> arrays = IntStream.range(0, 8).mapToObj(index -> heap.at(index * Rig.BYTES)).toList();
                arrays.forEach(array -> array.assertWorks(false));
                assertEquals(before + arrays.size(), rig.pinsSoFar());
            }
        });
    }
}
