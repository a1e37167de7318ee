<?php

declare(strict_types=1);

namespace Cassandra\Async;

use Cassandra\Future;
use Revolt\EventLoop;

/** Awaits futures under the Revolt event loop, and so under AMPHP 3, or ReactPHP with Revolt's adapter. */
final class Revolt
{
    private static ?string $watcher = null;

    /**
     * Suspends the current fiber until the future has ended, and gives or throws what `get()` does.
     *
     * @template T
     * @param Future<T> $future
     * @return T
     */
    public static function await(Future $future): mixed
    {
        $suspension = EventLoop::getSuspension();
        Reactor::add($future, $suspension->resume(...));
        self::$watcher ??= EventLoop::onReadable(Reactor::resource(), self::resumeFibers(...));
        $suspension->suspend();

        return $future->get();
    }

    private static function resumeFibers(string $watcher): void
    {
        try {
            Reactor::poll();
        } finally {
            // A watcher would keep the loop running when it has nothing else to do.
            if (Reactor::pending() === 0) {
                EventLoop::cancel($watcher);
                self::$watcher = null;
            }
        }
    }
}
