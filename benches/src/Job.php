<?php

declare(strict_types=1);

namespace Cassandra\Benches;

/** What a sample's process is told. */
final class Job
{
    /**
     * @param Endpoint|null $endpoint none for a workload that needs no server
     * @param float|int $length seconds to time, or as an int the exact number of steps to run
     * @param bool $timesLatency whether to report percentiles too
     * @param string|null $library the autoloader of the pure-PHP client
     */
    public function __construct(
        public readonly Contestant $contestant,
        public readonly string $workload,
        public readonly ?Endpoint $endpoint,
        public readonly Dataset $dataset,
        public readonly float|int $length,
        public readonly bool $timesLatency,
        public readonly ?string $library,
    ) {}
}
