<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use Closure;

/** What no client can beat: a bare socket that sends ready-made frames, and loops over ready-made arrays. */
final class Limit
{
    private readonly Wire $wire;

    public function __construct(
        private readonly string $host,
        private readonly int $port,
        private readonly Dataset $dataset,
    ) {
        $this->wire = new Wire($host, $port);
    }

    /** One step of the workload. It decodes nothing, so all it checks is that no answer is an error. */
    public function step(Workload $workload): Closure
    {
        $table = $workload->table();
        if ($table !== null) {
            $rows = Dataset::rows($table);
            $read = $workload->reader(false);

            return static fn(): int => $read($rows);
        }
        if ($workload === Workload::Connect) {
            return fn(): Wire => new Wire($this->host, $this->port);
        }

        $frames = $this->frames($workload);
        $wire = $this->wire;
        if ($workload->isAsync()) {
            $all = implode('', $frames);

            return static fn(): string => $wire->exchange($all, count($frames));
        }

        return static function () use ($wire, $frames): void {
            foreach ($frames as $frame) {
                $wire->exchange($frame);
            }
        };
    }

    /** @return list<string> */
    private function frames(Workload $workload): array
    {
        if ($workload === Workload::CqlString) {
            return array_map(Wire::queryFrame(...), $workload->queries($this->dataset));
        }
        $id = $this->wire->prepare($workload->cql($this->dataset));
        $calls = $workload->calls();

        return array_map(
            static fn(array $arguments, int $stream): string => Wire::executeFrame($id, $arguments, $stream),
            $calls,
            array_keys($calls),
        );
    }
}
