package tornadonative.testkit;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.stream.IntStream;

/** A device buffer whose size and offsets fit neither a signed nor an unsigned 32-bit number. */
public interface HugeBuffer {
    long SIZE = (4L << 30) + (20 << 20);

    /** Returns when the copy is complete. */
    void copy(boolean upload, long deviceOffset, long[] host, long hostOffset, long bytes) throws Exception;

    /** Without JNI checks, which copy an array each time it is pinned, and cut one of this size short. */
    static ChildJvm jvm() {
        return new ChildJvm().option("-Xmx7g").option("-XX:-CheckJNICalls");
    }

    static void assertEveryByteTravels(HugeBuffer buffer) throws Exception {
        long[] host = new long[(int) (SIZE / Long.BYTES)];
        Arrays.parallelSetAll(host, index -> index);
        buffer.copy(true, 0, host, 0, SIZE);
        for (long offset : new long[] {(2L << 30) - Long.BYTES, (4L << 30) - Long.BYTES, (4L << 30) + Long.BYTES}) {
            long[] window = new long[2];
            buffer.copy(false, offset, window, 0, 2 * Long.BYTES);
            assertArrayEquals(new long[] {offset / Long.BYTES, offset / Long.BYTES + 1}, window);
        }

        long far = (4L << 30) + (1 << 20);
        Arrays.fill(host, -1);
        buffer.copy(false, 0, host, 0, far);
        buffer.copy(false, far, host, far, SIZE - far);
        assertEquals(0, IntStream.range(0, host.length).parallel().filter(index -> host[index] != index).count());
    }
}
