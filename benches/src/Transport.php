<?php

declare(strict_types=1);

namespace Cassandra\Benches;

/** How the clients speak to the server. */
enum Transport: string
{
    /** This driver's highest protocol version, and version 4 for the peers. */
    case Usual = 'usual';
    case V4 = 'v4';
    case V5 = 'v5';
    case Tls = 'tls';
    case Lz4 = 'lz4';
}
