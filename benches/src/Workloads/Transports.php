<?php

declare(strict_types=1);

namespace Cassandra\Benches\Workloads;

use Cassandra\Benches\Contestant;
use Cassandra\Benches\Dataset;
use Cassandra\Benches\OwnNode;
use Cassandra\Benches\Sample;
use Cassandra\Benches\Transport;
use Cassandra\Benches\Workload;

/** Small and large messages in both directions, under each framing. */
final class Transports
{
    /** @return iterable<Workload> */
    public static function wide(): iterable
    {
        foreach ([Transport::V4, Transport::V5, Transport::Tls, Transport::Lz4] as $transport) {
            $name = $transport->value;
            $contestants = in_array($transport, [Transport::V5, Transport::Lz4], true)
                ? Contestant::WITHOUT_C
                : Contestant::CLIENTS;
            $node = static fn(string ...$tables): OwnNode => new OwnNode(
                static fn(Dataset $dataset): iterable => $dataset->statements($tables),
                $transport,
            );
            foreach ([Requests::Read, Requests::AsyncInsert] as $case) {
                yield new Workload(
                    "{$name}-{$case->value}",
                    'request',
                    $case->measure(...),
                    $contestants,
                    node: $node('users'),
                );
            }
            $page = static fn(Sample $sample): array => Pages::page($sample, 'plain', 'all');
            yield new Workload("{$name}-rows", 'row', $page, $contestants, node: $node('plain'));
            yield from Columns::blobs(1600, $contestants, $transport);
            if ($transport === Transport::Tls) {
                yield new Workload('tls-connect', 'connection', Clusters::connect(...), node: $node());
            }
        }
    }
}
