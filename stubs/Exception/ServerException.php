<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** The server failed through no fault of the request. */
class ServerException extends RuntimeException {}
