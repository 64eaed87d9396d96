package tornadonative.ptx;

import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Off-heap memory with its address. It needs {@code --add-opens=java.base/java.nio=ALL-UNNAMED}. */
public record OffHeap(long address, ByteBuffer bytes) {
    /** A multiple of every usual page size. */
    public static final int PAGE = 64 << 10;

    public static OffHeap allocate(int size) {
        ByteBuffer bytes = ByteBuffer.allocateDirect(size).order(ByteOrder.LITTLE_ENDIAN);
        try {
            Field address = Buffer.class.getDeclaredField("address");
            address.setAccessible(true);
            return new OffHeap(address.getLong(bytes), bytes);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("this JDK keeps a buffer's address elsewhere", e);
        }
    }

    /** Memory that shares no page with other memory, so its pinning does not depend on what the heap put beside it. */
    public static OffHeap allocateApart(int size) {
        return allocate(size + 2 * PAGE).slice(PAGE, size);
    }

    public OffHeap slice(int offset, int size) {
        return new OffHeap(address + offset, bytes.slice(offset, size).order(bytes.order()));
    }

    public int size() {
        return bytes.capacity();
    }
}
